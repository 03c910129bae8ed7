// A TTree as a table: its branches, those of its friends, and its aliases. A Lorentz vector gives NAME_E, NAME_px,
// NAME_py and NAME_pz.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <TBranchElement.h>
#include <TFriendElement.h>
#include <TLeafC.h>
#include <TROOT.h>
#include <TVirtualIndex.h>

#include "branch_readers.hpp"

namespace amp::helpers {

class tree_table final : public table {
 public:
  explicit tree_table(TTree& tree) : tree_(&tree) {
    size = tree.GetEntries();
    weight = tree.GetWeight();
    add_branches(tree, *tree.GetListOfBranches());
    if (const TList* friends = tree.GetListOfFriends()) {
      for (TObject* each : *friends) add_friend(dynamic_cast<TFriendElement&>(*each));
    }
    if (const TList* aliases = tree.GetListOfAliases()) {
      for (TObject* each : *aliases) add(tree, {each->GetName()}, formula_reader(tree, each->GetName()));
    }
    take_error();  // of a branch that ROOT has no class for, which is no fault unless it is needed
  }

  std::vector<std::string> take_cuts(const std::vector<std::string>& cuts) override {
    std::vector<std::string> left;
    for (const std::string& cut : cuts) {
      formula_reader formula(*tree_, cut);
      formula.is_valid() ? cuts_.push_back(formula) : left.push_back(cut);
    }
    return left;
  }

  bool passes(std::int64_t entry) override {
    return std::ranges::all_of(cuts_, [&](formula_reader& cut) {
      found_.clear();
      cut(entry, found_);
      if (found_.size() > 1) throw fault(entry, "the cut has a value for each element of an array; name one element");
      if (found_.empty() || found_[0] == 0 || found_[0] == 1) return !found_.empty() && found_[0] == 1;
      throw fault(entry, "the cut has the value " + std::to_string(found_[0]) +
                             ", and must be true or false; a weight belongs in a column");
    });
  }

 private:
  void add_friend(TFriendElement& element) {
    TTree* other = element.GetTree();
    const std::string name = element.GetName();
    if (other == nullptr || other->InheritsFrom("TChain"))
      throw fault("its friend tree '" + name + "' cannot be opened as one tree, in '" + element.GetTitle() + "'");
    if (other->GetTreeIndex() == nullptr && other->GetEntries() != size)
      throw fault("its friend tree '" + name + "' has another number of entries, and no index");
    const auto own = std::ssize(fields);
    add_branches(*other, *other->GetListOfBranches());
    for (field& each : std::span(fields).subspan(own)) {
      if (std::ranges::count(fields.begin(), fields.begin() + own, each.name, &field::name) != 0)
        each.name = name + '.' + each.name;
    }
  }

  /// In a friend that has an index, or the same.
  [[nodiscard]] std::int64_t entry_in(const TTree& owner, std::int64_t entry) const {
    if (&owner == tree_ || owner.GetTreeIndex() == nullptr) return entry;
    tree_->LoadTree(entry);
    const std::int64_t found = owner.GetTreeIndex()->GetEntryNumberFriend(tree_);
    if (found < 0) throw fault(entry, std::string("the friend tree '") + owner.GetName() + "' has no entry for it");
    return found;
  }

  void add(const TTree& owner, field named, std::invocable<std::int64_t, std::vector<double>&> auto reader) {
    named.read = [this, &owner, reader, is_array = named.is_array](entry_list entries, field_values& found) mutable {
      for (std::size_t r = 0; r < entries.size(); ++r) {
        if constexpr (std::same_as<decltype(reader), leaf_reader>) {
          if (&owner == tree_) r += reader.append_run(entries.subspan(r), found.values);
          if (r == entries.size()) break;
        }
        reader(entry_in(owner, entries[r]), found.values);
        if (is_array) found.ends.push_back(found.values.size());
        if (!is_array && found.values.size() != r + 1) found.values.resize(r + 1, NAN);
      }
    };
    fields.push_back(std::move(named));
  }

  void add_text(TTree& owner, const std::string& name, TBranch& branch) {
    fields.push_back(
        {.name = name, .text = [this, &owner, reader = formula_reader(owner, "", &branch)](std::int64_t entry) mutable {
           return reader.text(entry_in(owner, entry));
         }});
  }

  void add_branches(TTree& owner, TObjArray& branches) {
    for (TObject* each : branches) {
      auto& branch = dynamic_cast<TBranch&>(*each);
      std::string name = branch.GetName();
      name = name.substr(0, name.find('['));
      if (name.ends_with('.')) name.pop_back();
      const auto* element = dynamic_cast<TBranchElement*>(&branch);
      std::string type = element != nullptr ? element->GetTypeName() : branch.GetClassName();
      if (element != nullptr && element->GetType() == 3) type = std::string("vector<") + element->GetClonesName() + ">";
      if (element != nullptr && element->GetType() == 4 && element->GetID() < 0) type = element->GetClassName();
      const bool is_vector = type.starts_with("vector<");
      if (type.find("LorentzVector") != std::string::npos) {
        for (const auto& [suffix, method] :
             {std::pair{"_E", ".E()"}, {"_px", ".Px()"}, {"_py", ".Py()"}, {"_pz", ".Pz()"}})
          add(owner, {name, {}, is_vector, suffix}, formula_reader(owner, method, &branch));
      } else if ((is_vector && gROOT->GetType(type.substr(7, type.size() - 8).c_str()) != nullptr) ||
                 type.find("RVec<") != std::string::npos) {
        add(owner, {name, {}, true}, formula_reader(owner, "", &branch));
      } else if (type == "string") {
        add_text(owner, name, branch);
      } else if (branch.GetListOfBranches()->GetEntries() > 0) {
        add_branches(owner, *branch.GetListOfBranches());
      } else {
        add_leaves(owner, branch, name);
      }
    }
  }

  void add_leaves(TTree& owner, TBranch& branch, const std::string& name) {
    for (TObject* each : *branch.GetListOfLeaves()) {
      auto& leaf = dynamic_cast<TLeaf&>(*each);
      const std::string own = branch.GetNleaves() > 1 ? name + "_" + leaf.GetName() : name;
      if (dynamic_cast<TLeafC*>(&leaf) != nullptr) {
        add_text(owner, own, branch);
      } else if (gROOT->GetType(leaf.GetTypeName()) != nullptr) {
        add(owner, {own, {}, leaf.GetLeafCount() != nullptr || leaf.GetLenStatic() > 1}, leaf_reader(leaf));
      }
    }
  }

  TTree* tree_;
  std::vector<formula_reader> cuts_;
  std::vector<double> found_;
};

}  // namespace amp::helpers
