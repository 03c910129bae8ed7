// amp-root: reads and writes ROOT trees for amp. amp/io/root_protocol.hpp says how.
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <TClass.h>
#include <TError.h>
#include <TFile.h>
#include <TKey.h>
#include <TSystem.h>

#include <amp/io/root_protocol.hpp>

#include "tree_columns.hpp"

namespace {

namespace protocol = amp::detail::root_protocol;
using amp::root::fault;

/// ROOT only prints its errors, and goes on.
std::string first_error;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void keep_error(int level, bool /*abort*/, const char* /*location*/, const char* text) {
  if (level >= kError && first_error.empty()) first_error = text;
}

void send(protocol::kind what, std::string_view content) {
  if (!protocol::send(protocol::descriptor, what, content)) std::_Exit(0);
}

void find_trees(TDirectory& directory, const std::string& prefix, std::set<std::string>& names) {
  for (TObject* each : *directory.GetListOfKeys()) {
    const auto& key = dynamic_cast<TKey&>(*each);
    const std::string type = key.GetClassName();
    if (type == "TTree" || type == "TNtuple" || type == "TNtupleD") names.insert(prefix + key.GetName());
    if (type == "TDirectoryFile")
      find_trees(*directory.GetDirectory(key.GetName()), prefix + key.GetName() + "/", names);
  }
}

TTree& tree_in(TFile& file, const std::string& name) {
  std::set<std::string> names;
  find_trees(file, "", names);
  std::string list;
  for (const auto& each : names) list += (list.empty() ? "" : ", ") + each;
  if (names.empty()) throw fault("it holds no TTree");
  if (name.empty() && names.size() > 1)
    throw fault("it holds the trees " + list + "; choose one with --tree, or as FILE.root:TREE");
  auto* tree = file.Get<TTree>((name.empty() ? *names.begin() : name).c_str());
  if (tree == nullptr) throw fault("it has no tree '" + name + "', but " + list);
  return *tree;
}

/// The entries that pass a cut.
class selection {
 public:
  selection(TTree& tree, const std::string& cut) : tree_(&tree) {
    if (cut.empty()) return;
    cut_.emplace(tree, cut);
    if (tree.GetEntries() > 0 && tree.LoadTree(0) >= 0 && cut_->load(0) < 0)
      throw fault("ROOT cannot use the cut '" + cut + "': " + first_error);
  }

  /// The first from this one on, which is then loaded. `end` if there is none before it.
  Long64_t from(Long64_t entry, Long64_t end) {
    for (; entry < end; ++entry) {
      if (tree_->LoadTree(entry) < 0) throw fault(entry, "it cannot be read");
      if (!cut_) break;
      const int count = cut_->load(entry);
      if (count > 1) throw fault(entry, "the cut has a value for each element of an array; name one element");
      if (count == 1 && (*cut_)[0] != 0) break;
    }
    return entry;
  }

 private:
  TTree* tree_;
  std::optional<amp::root::branch_values> cut_;
};

void answer(const std::vector<double>& request, TTree& tree, selection& passing,
            const std::vector<amp::root::tree_column>& columns) {
  std::vector<double> rows;
  double sent = 0;
  constexpr std::size_t first_column = 3;
  const auto start_of = [&](double share) {
    return tree.GetEntries() * static_cast<Long64_t>(share) / static_cast<Long64_t>(request.at(2));
  };
  const Long64_t end = start_of(request.at(1) + 1);
  for (Long64_t entry = passing.from(start_of(request.at(1)), end); entry < end && sent < request.at(0);
       entry = passing.from(entry + 1, end), ++sent) {
    rows.push_back(static_cast<double>(entry));
    for (std::size_t k = first_column; k < request.size(); ++k)
      rows.push_back(columns.at(static_cast<std::size_t>(request[k])).at(entry));
    if (!first_error.empty()) throw fault(entry, "the file is damaged: " + first_error);
    if (rows.size() < protocol::rows_per_message * (1 + request.size() - first_column)) continue;
    send(protocol::kind::rows, protocol::bytes_of(rows));
    rows.clear();
  }
  if (!first_error.empty()) throw fault("the file is damaged: " + first_error);
  if (!rows.empty()) send(protocol::kind::rows, protocol::bytes_of(rows));
  send(protocol::kind::rows, {});
}

void read(const std::string& path, const std::string& tree_name, const std::string& cut) {
  TFile file(path.c_str(), "READ");
  if (file.IsZombie()) throw fault("ROOT cannot open it: " + first_error);
  if (file.TestBit(TFile::kRecovered) || !first_error.empty())
    throw fault("it was cut short or not closed, so events may be missing");
  TTree& tree = tree_in(file, tree_name);
  selection passing(tree, cut);
  const Long64_t first = passing.from(0, tree.GetEntries());
  const amp::root::tree_columns columns(tree, first < tree.GetEntries() ? first : 0);
  first_error.clear();  // of a branch that ROOT has no class for, which is no fault unless it is needed
  std::string names;
  for (const auto& column : columns.all) names += column.name + '\n';
  send(protocol::kind::names, names);
  while (const auto request = protocol::receive(protocol::descriptor))
    answer(request->numbers(), tree, passing, columns.all);
}

void write(const std::string& path) {
  const auto next = [] { return protocol::receive(protocol::descriptor).value(); };
  const auto names = next().names();
  TFile file(path.c_str(), "RECREATE");
  if (file.IsZombie()) throw fault("ROOT cannot write it: " + first_error);
  auto* tree = new TTree("events", "Events written by amp");  // the file owns it
  std::vector<double> row(names.size());
  for (std::size_t c = 0; c < names.size(); ++c) tree->Branch(names[c].c_str(), &row[c]);
  for (auto numbers = next().numbers(); !numbers.empty() && first_error.empty(); numbers = next().numbers()) {
    for (std::size_t first = 0; first < numbers.size(); first += row.size()) {
      std::copy_n(&numbers[first], row.size(), row.begin());
      tree->Fill();
    }
  }
  file.Write();
  file.Close();
  if (!first_error.empty()) throw fault("ROOT cannot write it: " + first_error);
  send(protocol::kind::rows, {});
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool reads = words.size() == 4 && words[0] == "read";
  if (!reads && (words.size() != 2 || words[0] != "write")) {
    std::cerr << "amp-root is started by amp, to read and write ROOT files.\n";
    return 2;
  }
  // ROOT's interpreter looks for the compiler of its installation, also where that is not activated.
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  setenv("PATH", (std::string(AMP_ROOT_BIN_DIR ":") + (path != nullptr ? path : "")).c_str(),
         1);  // NOLINT(concurrency-mt-unsafe)
  gSystem->ResetSignals();
  SetErrorHandler(keep_error);
  try {
    reads ? read(words[1], words[2], words[3]) : write(words[1]);
  } catch (const fault& error) {
    send(protocol::kind::fault, error.what());
  } catch (const std::exception& error) {
    send(protocol::kind::fault, std::string(": ") + error.what());
  }
}
