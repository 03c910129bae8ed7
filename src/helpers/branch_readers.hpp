// The ways to get numbers out of a tree's branches. Each appends the values of one entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <Bytes.h>
#include <TBasket.h>
#include <TBranch.h>
#include <TLeaf.h>
#include <TTree.h>
#include <TTreeFormula.h>

#include "root_errors.hpp"
#include "table_server.hpp"

namespace amp::helpers {

inline void require_no_error(std::int64_t entry) {
  if (!first_error.empty()) throw fault(entry, "the file is damaged: " + take_error());
}

/// Any leaf of numbers. A plain float or double is converted a basket at a time, which is several times faster.
class leaf_reader {
 public:
  explicit leaf_reader(TLeaf& leaf) : leaf_(&leaf), branch_(leaf.GetBranch()), type_(leaf.ClassName()) {
    is_plain_ = branch_->IsA() == TBranch::Class() && branch_->GetNleaves() == 1 && leaf.GetLeafCount() == nullptr &&
                leaf.GetLenStatic() == 1 && (type_ == "TLeafD" || type_ == "TLeafF");
  }

  void operator()(std::int64_t entry, std::vector<double>& values) {
    if (static_cast<std::size_t>(entry - first_) < basket_.size() || (is_plain_ && load_basket(entry)))
      return values.push_back(basket_[entry - first_]);
    if (TLeaf* length = leaf_->GetLeafCount()) length->GetBranch()->GetEntry(entry);
    const bool is_read = branch_->GetEntry(entry) >= 0;
    require_no_error(entry);
    if (!is_read) throw fault(entry, std::string("the branch ") + branch_->GetName() + " cannot be read");
    for (int k = 0; k < leaf_->GetLen(); ++k) values.push_back(leaf_->GetValue(k));
  }

  /// Appends as many of the first entries as follow each other in one basket, and gives their number.
  std::size_t append_run(entry_list entries, std::vector<double>& values) const {
    const auto offset = static_cast<std::size_t>(entries.front() - first_);
    const std::size_t count = offset < basket_.size() ? std::min(entries.size(), basket_.size() - offset) : 0;
    if (count == 0 || static_cast<std::size_t>(entries[count - 1] - entries.front()) != count - 1) return 0;
    values.insert(values.end(), &basket_[offset], &basket_[offset] + count);
    return count;
  }

 private:
  /// False for a basket that is kept with the tree's header, or is otherwise unusual.
  bool load_basket(std::int64_t entry) {
    const std::span starts(branch_->GetBasketEntry(), branch_->GetWriteBasket() + 1);
    const auto index = static_cast<int>(std::ranges::upper_bound(starts, entry) - starts.begin()) - 1;
    if (index >= branch_->GetWriteBasket()) return false;
    const TBasket* basket = branch_->GetBasket(index);
    require_no_error(entry);
    const std::int64_t count = starts[index + 1] - starts[index];
    if (basket == nullptr || basket->GetLast() - basket->GetKeylen() != count * leaf_->GetLenType()) return false;
    char* next = basket->GetBufferRef()->Buffer() + basket->GetKeylen();
    basket_.resize(count);
    const auto convert = [&](auto number) {
      for (double& value : basket_) {
        frombuf(next, &number);
        value = number;
      }
    };
    type_ == "TLeafD" ? convert(double{}) : convert(float{});
    first_ = starts[index];
    branch_->DropBaskets("all");
    return true;
  }

  TLeaf* leaf_;
  TBranch* branch_;
  std::string type_;
  bool is_plain_ = false;
  std::int64_t first_ = 0;
  std::vector<double> basket_;
};

/// An expression as for TTree::Draw. With a `branch` it follows that branch's name, whatever that is.
class formula_reader {
 public:
  formula_reader(TTree& tree, std::string expression, TBranch* branch = nullptr)
      : tree_(&tree), expression_(std::move(expression)), branch_(branch) {}

  [[nodiscard]] bool is_valid() {
    if (!formula_) compile();
    return formula_->GetNdim() > 0;
  }

  void operator()(std::int64_t entry, std::vector<double>& values) {
    const int count = load(entry);
    for (int k = 0; k < count; ++k) values.push_back(formula_->EvalInstance(k));
    require_no_error(entry);
  }

  std::string text(std::int64_t entry) { return load(entry) > 0 ? formula_->EvalStringInstance() : ""; }

 private:
  int load(std::int64_t entry) {
    if (!is_valid() || tree_->LoadTree(entry) < 0) throw fault(entry, "'" + name() + expression_ + "' cannot be read");
    return formula_->GetNdata();
  }

  [[nodiscard]] std::string name() const { return branch_ != nullptr ? branch_->GetName() : ""; }

  /// A formula cannot spell a name such as pi+, so the branch and its leaf bear another one meanwhile.
  void compile() {
    std::string own = name().substr(0, name().find('['));
    if (own.ends_with('.')) own.pop_back();
    std::vector<std::pair<TNamed*, std::string>> renamed;
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
    if (branch_ != nullptr && !std::ranges::all_of(own, is_plain)) rename(*branch_, own, renamed);
    tree_->LoadTree(0);
    formula_ =
        std::make_shared<TTreeFormula>("value", ((renamed.empty() ? own : stand_in) + expression_).c_str(), tree_);
    for (const auto& [object, before] : renamed) object->SetName(before.c_str());
    take_error();
  }

  static void rename(TBranch& branch, const std::string& own, std::vector<std::pair<TNamed*, std::string>>& renamed) {
    const auto change = [&](TNamed& object) {
      const std::string before = object.GetName();
      if (before.starts_with(own))
        renamed.emplace_back(&object, before).first->SetName((stand_in + before.substr(own.size())).c_str());
    };
    change(branch);
    for (TObject* each : *branch.GetListOfLeaves()) change(dynamic_cast<TNamed&>(*each));
    for (TObject* each : *branch.GetListOfBranches()) rename(dynamic_cast<TBranch&>(*each), own, renamed);
  }

  static constexpr const char* stand_in = "amp_branch";

  TTree* tree_;
  std::string expression_;
  TBranch* branch_;
  std::shared_ptr<TTreeFormula> formula_;
};

}  // namespace amp::helpers
