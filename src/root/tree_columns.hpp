// The branches of a tree as columns of numbers. An array has a column for each of the elements that it has in the first
// entry, NAME_0, NAME_1 and so on. A Lorentz vector has NAME_E, NAME_px, NAME_py and NAME_pz.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <TBranch.h>
#include <TBranchElement.h>
#include <TLeaf.h>
#include <TLeafC.h>
#include <TROOT.h>
#include <TTree.h>
#include <TTreeFormula.h>

namespace amp::root {

/// Its text follows the file's name in a message.
struct fault : std::runtime_error {
  explicit fault(const std::string& cause) : std::runtime_error(": " + cause) {}
  fault(Long64_t entry, const std::string& cause)
      : std::runtime_error(", row " + std::to_string(entry) + ": " + cause) {}
};

/// The values of a leaf, or of an expression, in the tree's current entry.
class branch_values {
 public:
  explicit branch_values(TLeaf& leaf) : leaf_(&leaf) {}
  branch_values(TTree& tree, std::string expression) : tree_(&tree), expression_(std::move(expression)) {}

  /// Returns how many there are; −1 if they cannot be read.
  int load(Long64_t entry) {
    if (entry == loaded_) return count_;
    loaded_ = entry;
    if (leaf_ != nullptr) {
      if (TLeaf* length = leaf_->GetLeafCount()) length->GetBranch()->GetEntry(entry);
      return count_ = leaf_->GetBranch()->GetEntry(entry) < 0 ? -1 : leaf_->GetLen();
    }
    if (!formula_) formula_ = std::make_unique<TTreeFormula>("value", expression_.c_str(), tree_);
    if (formula_->GetNdim() == 0) return count_ = -1;
    count_ = formula_->GetNdata();
    if (count_ > 0) first_ = formula_->EvalInstance(0);  // this reads the branches
    return count_;
  }

  double operator[](int k) {
    if (leaf_ != nullptr) return leaf_->GetValue(k);
    return k == 0 ? first_ : formula_->EvalInstance(k);
  }

 private:
  TLeaf* leaf_ = nullptr;
  TTree* tree_ = nullptr;
  std::string expression_;
  std::unique_ptr<TTreeFormula> formula_;
  Long64_t loaded_ = -1;
  int count_ = 0;
  double first_ = 0;
};

struct tree_column {
  std::string name;
  std::shared_ptr<branch_values> values;
  int element;
  int elements;

  [[nodiscard]] double at(Long64_t entry) const {
    const int count = values->load(entry);
    if (count < 0) throw fault(entry, "the branch of " + name + " cannot be read");
    if (count != elements)
      throw fault(entry, "the array of " + name + " has " + std::to_string(count) + " elements, and " +
                             std::to_string(elements) + " in the first entry; select one length with --cut");
    return (*values)[element];
  }
};

class tree_columns {
 public:
  tree_columns(TTree& tree, Long64_t first_entry) : tree_(&tree), entry_(first_entry) {
    tree.LoadTree(first_entry);
    add_branches(*tree.GetListOfBranches());
  }

  std::vector<tree_column> all;

 private:
  static constexpr int longest_array = 64;

  void add_branches(TObjArray& branches) {
    for (TObject* each : branches) {
      auto& branch = dynamic_cast<TBranch&>(*each);
      std::string name = branch.GetName();
      name = name.substr(0, name.find('['));
      if (name.ends_with('.')) name.pop_back();
      const auto* element = dynamic_cast<TBranchElement*>(&branch);
      std::string type = element != nullptr ? element->GetTypeName() : branch.GetClassName();
      if (element != nullptr && element->GetType() == 3) type = std::string("vector<") + element->GetClonesName() + ">";
      if (element != nullptr && element->GetType() == 4 && element->GetID() < 0) type = element->GetClassName();
      if (type.find("LorentzVector") != std::string::npos) {
        add_vectors(name, type.starts_with("vector<"));
      } else if (type == "vector<double>" || type == "vector<float>" || type == "vector<int>" ||
                 type.find("RVec<") != std::string::npos) {
        add_elements(name, "", std::make_shared<branch_values>(*tree_, name), true);
      } else if (branch.GetListOfBranches()->GetEntries() > 0) {
        add_branches(*branch.GetListOfBranches());
      } else {
        add_leaves(branch, name);
      }
    }
  }

  void add_leaves(TBranch& branch, const std::string& name) {
    for (TObject* each : *branch.GetListOfLeaves()) {
      auto& leaf = dynamic_cast<TLeaf&>(*each);
      const bool is_number = dynamic_cast<TLeafC*>(&leaf) == nullptr && gROOT->GetType(leaf.GetTypeName()) != nullptr;
      const bool is_array = leaf.GetLeafCount() != nullptr || leaf.GetLenStatic() > 1;
      if (is_number)
        add_elements(branch.GetNleaves() > 1 ? name + "_" + leaf.GetName() : name, "",
                     std::make_shared<branch_values>(leaf), is_array);
    }
  }

  void add_vectors(const std::string& name, bool is_array) {
    for (const auto& [component, method] :
         {std::pair{"_E", ".E()"}, {"_px", ".Px()"}, {"_py", ".Py()"}, {"_pz", ".Pz()"}}) {
      add_elements(name, component, std::make_shared<branch_values>(*tree_, name + method), is_array);
    }
  }

  void add_elements(const std::string& name, const char* suffix, const std::shared_ptr<branch_values>& values,
                    bool is_array) {
    const int count = is_array ? values->load(entry_) : 1;
    for (int k = 0; count <= longest_array && k < count; ++k)
      all.push_back({name + (is_array ? "_" + std::to_string(k) : "") + suffix, values, k, count});
  }

  TTree* tree_;
  Long64_t entry_;
};

}  // namespace amp::root
