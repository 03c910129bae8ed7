// amp-root: reads ROOT's trees, RNTuples and histograms for amp, and writes trees.
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <TFile.h>
#include <TKey.h>
#include <TSystem.h>

#include "ntuple_table.hpp"
#include "root_histogram.hpp"
#include "tree_table.hpp"

namespace {

using namespace amp::helpers;

/// Whether each is an RNTuple, by its path.
using table_kinds = std::map<std::string, bool>;

/// Calls use(path, class) for each object, in any folder.
void for_each_key(TDirectory& directory, const std::string& prefix,
                  const std::function<void(const std::string&, const std::string&)>& use) {
  for (TObject* each : *directory.GetListOfKeys()) {
    const auto& key = dynamic_cast<TKey&>(*each);
    const std::string type = key.GetClassName();
    use(prefix + key.GetName(), type);
    if (type == "TDirectoryFile")
      for_each_key(*directory.GetDirectory(key.GetName()), prefix + key.GetName() + "/", use);
  }
}

table_kinds tables_in(TFile& file) {
  table_kinds found;
  for_each_key(file, "", [&](const std::string& path, const std::string& type) {
    const bool is_ntuple = type.ends_with("::RNTuple");
    if (is_ntuple || type == "TTree" || type == "TNtuple" || type == "TNtupleD") found[path] = is_ntuple;
  });
  return found;
}

/// The tree of which all the others are friends, or nothing.
std::string tree_with_friends(TFile& file, const table_kinds& all) {
  for (const auto& [name, is_ntuple] : all) {
    const auto* tree = is_ntuple ? nullptr : file.Get<TTree>(name.c_str());
    if (tree == nullptr || tree->GetListOfFriends() == nullptr) continue;
    table_kinds others = all;
    for (TObject* each : *tree->GetListOfFriends()) {
      const std::string own = dynamic_cast<TFriendElement&>(*each).GetTreeName();
      std::erase_if(others, [&](const auto& other) { return other.first == own || other.first.ends_with('/' + own); });
    }
    if (others.size() == 1 && others.contains(name)) return name;
  }
  return {};
}

void open_table(const std::string& path, const std::string& wanted, const std::function<void(table&)>& use) {
  TFile file(path.c_str(), "READ");
  if (file.IsZombie()) throw fault("ROOT cannot open it: " + take_error());
  if (file.TestBit(TFile::kRecovered) || !first_error.empty())
    throw fault("it was cut short or not closed, so events may be missing");
  const table_kinds all = tables_in(file);
  if (all.empty()) throw no_table("it holds no TTree and no RNTuple");
  std::string list;
  for (const auto& [name, is_ntuple] : all) list += (list.empty() ? "" : ", ") + name;
  std::string name = wanted;
  if (name.empty()) name = all.size() == 1 ? list : tree_with_friends(file, all);
  if (name.empty()) throw fault("it holds the trees " + list + "; choose one with --tree, or as FILE.root:TREE");
  if (all.contains(name) && all.at(name)) {
    ntuple_table ntuple(file, name);
    return use(ntuple);
  }
  auto* tree = file.Get<TTree>(name.c_str());
  if (tree == nullptr && all.contains(name)) throw fault("the tree '" + name + "' is damaged: " + take_error());
  if (tree == nullptr) throw no_table("it has no tree '" + name + "', but " + list);
  tree_table columns(*tree);
  use(columns);
}

void open_histogram(const std::string& path, const std::string& wanted) {
  TFile file(path.c_str(), "READ");
  if (file.IsZombie()) throw fault("ROOT cannot open it: " + take_error());
  std::set<std::string> all;
  for_each_key(file, "", [&](const std::string& name, const std::string& type) {
    if (type.starts_with("TH1") || type.starts_with("TH3") || type.starts_with("TProfile") ||
        (type.starts_with("TH2") && type != "TH2Poly"))
      all.insert(name);
  });
  if (all.empty()) throw fault("it holds no TH1, TH2 or TH3");
  std::string list;
  for (const std::string& name : all) list += (list.empty() ? "" : ", ") + name;
  const std::string name = wanted.empty() ? list : wanted;
  if (!all.contains(name)) throw fault("it holds the histograms " + list + "; choose one as FILE.root:NAME");
  const auto* histogram = file.Get<TH1>(name.c_str());
  if (histogram == nullptr) throw fault("the histogram '" + name + "' is damaged: " + take_error());
  send_histogram(*histogram);
}

void write_tree(const std::string& path, const std::vector<std::string>& names, const row_feed& next) {
  TFile file(path.c_str(), "RECREATE");
  if (file.IsZombie()) throw fault("ROOT cannot write it: " + take_error());
  auto* tree = new TTree("events", "Events written by amp");  // the file owns it
  std::vector<double> row(names.size());
  for (std::size_t c = 0; c < names.size(); ++c) tree->Branch(names[c].c_str(), &row[c]);
  for (auto numbers = next(); !numbers.empty() && first_error.empty(); numbers = next()) {
    for (std::size_t first = 0; first < numbers.size(); first += row.size()) {
      std::copy_n(&numbers[first], row.size(), row.begin());
      tree->Fill();
    }
  }
  file.Write();
  file.Close();
  if (!first_error.empty()) throw fault("ROOT cannot write it: " + take_error());
}

}  // namespace

int main(int argc, char** argv) {
  // ROOT's interpreter looks for the compiler of its installation, also where that is not activated.
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  setenv("PATH", (std::string(AMP_ROOT_BIN_DIR ":") + (path != nullptr ? path : "")).c_str(),
         1);  // NOLINT(concurrency-mt-unsafe)
  gSystem->ResetSignals();
  SetErrorHandler(keep_error);
  return run({"ROOT", open_table, write_tree, open_histogram}, {argv + 1, argv + argc});
}
