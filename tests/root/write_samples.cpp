// write_samples EVENTS.csv OUT.root: saves three-body events (E px py pz of each, then the weight) as physicists do, in
// a tree for each way. With just OUT.root it saves histograms.
#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <vector>

#include <Math/Vector4D.h>
#include <TClonesArray.h>
#include <TFile.h>
#include <TH2.h>
#include <TLorentzVector.h>
#include <TTree.h>

namespace {

using event = std::array<double, 13>;
constexpr std::array labels{"K", "pip", "pim"};
constexpr std::array components{"E", "px", "py", "pz"};

TLorentzVector momentum(const event& e, std::size_t k) { return {e[4 * k + 1], e[4 * k + 2], e[4 * k + 3], e[4 * k]}; }

/// `declare` makes the branches, and `set` gives them an event's values.
void write_tree(const char* name, const std::vector<event>& events, const auto& declare, const auto& set) {
  TTree tree(name, name);
  double weight = 0;
  int number = 0;
  tree.Branch("Weight", &weight);
  tree.Branch("number", &number);
  declare(tree);
  for (const event& e : events) {
    weight = e.back();
    set(e);
    tree.Fill();
    ++number;
  }
  tree.Write();
}

void write_numbers(const std::vector<event>& events) {
  std::array<float, 12> flat{};
  std::string text = "a branch that is no number";
  write_tree(
      "floats_in_MeV", events,
      [&](TTree& tree) {
        tree.Branch("text", &text);
        for (std::size_t c = 0; c < 12; ++c)
          tree.Branch((std::string(labels[c / 4]) + "_" + components[c % 4]).c_str(), &flat[c]);
      },
      [&](const event& e) {
        std::transform(e.begin(), e.end() - 1, flat.begin(), [](double x) { return static_cast<float>(1000 * x); });
      });

  int count = 3;
  std::array<std::array<double, 4>, 4> arrays{};
  const auto declare_arrays = [&](TTree& tree) {
    tree.Branch("n", &count);
    for (std::size_t mu = 0; mu < 4; ++mu)
      tree.Branch(components[mu], arrays[mu].data(), (std::string(components[mu]) + "[n]/D").c_str());
  };
  const auto set_arrays = [&](const event& e) {
    for (std::size_t c = 0; c < 12; ++c) arrays[c % 4][c / 4] = e[c];
  };
  write_tree("arrays", events, declare_arrays, set_arrays);
  write_tree("ragged", events, declare_arrays, [&](const event& e) {
    set_arrays(e);
    count = &e == &events[5] ? 2 : 3;
  });

  std::array<std::vector<double>, 4> vectors;
  write_tree(
      "vectors", events,
      [&](TTree& tree) {
        for (std::size_t mu = 0; mu < 4; ++mu) tree.Branch(components[mu], &vectors[mu]);
      },
      [&](const event& e) {
        for (std::size_t mu = 0; mu < 4; ++mu) vectors[mu] = {e[mu], e[4 + mu], e[8 + mu]};
      });

  std::vector<int> charges;
  write_tree(
      "any_order", events,
      [&](TTree& tree) {
        tree.Branch("charge", &charges);
        for (std::size_t mu = 0; mu < 4; ++mu) tree.Branch(components[mu], &vectors[mu]);
      },
      [&](const event& e) {
        const std::ptrdiff_t turn = (&e - events.data()) % 3;
        charges = {1, 1, -1};
        std::ranges::rotate(charges, charges.begin() + turn);
        for (std::size_t mu = 0; mu < 4; ++mu) {
          vectors[mu] = {e[mu], e[4 + mu], e[8 + mu]};
          std::ranges::rotate(vectors[mu], vectors[mu].begin() + turn);
        }
      });

  write_tree(
      "p4_arrays", events,
      [&](TTree& tree) {
        for (std::size_t k = 0; k < 3; ++k)
          tree.Branch((std::string("p4_") + labels[k]).c_str(), arrays[k].data(), "p4[4]/D");
      },
      [&](const event& e) {
        for (std::size_t k = 0; k < 3; ++k) momentum(e, k).GetXYZT(arrays[k].data());
      });
}

/// Weights that are not in the tree's own branches, and DecayTreeFitter's arrays with an element for each primary
/// vertex.
void write_indirect(const std::vector<event>& events) {
  std::array<std::array<double, 3>, 12> fits{};
  int vertices = 1;
  double sweight = 0;
  double half = 0;
  TTree weights("sweights", "");
  weights.Branch("weight", &sweight);
  TTree befriended("befriended", "");
  TTree aliased("aliased", "");
  TTree scaled("scaled", "");
  aliased.Branch("half", &half);
  for (TTree* tree : {&befriended, &aliased, &scaled}) {
    tree->Branch("nPV", &vertices);
    for (std::size_t c = 0; c < 12; ++c) {
      const std::string name = std::string("DTF_") + labels[c / 4] + "_" + components[c % 4];
      tree->Branch(name.c_str(), fits[c].data(), (name + "[nPV]/D").c_str());
    }
  }
  for (const event& e : events) {
    vertices = 1 + vertices % 3;
    for (std::size_t c = 0; c < 12; ++c) fits[c] = {e[c], 1.001 * e[c], 0.999 * e[c]};
    sweight = e.back();
    half = e.back() / 2;
    for (TTree* tree : {&weights, &befriended, &aliased, &scaled}) tree->Fill();
  }
  befriended.AddFriend(&weights);
  aliased.SetAlias("weight", "2 * half");
  scaled.SetWeight(0.5);
  for (TTree* tree : {&weights, &befriended, &aliased, &scaled}) tree->Write();
}

void write_objects(const std::vector<event>& events) {
  std::array<TLorentzVector, 3> objects;
  for (const auto& [name, split] : {std::pair{"lorentz_vectors", 99}, {"unsplit", 0}}) {
    write_tree(
        name, events,
        [&, level = split](TTree& tree) {
          for (std::size_t k = 0; k < 3; ++k) tree.Branch(labels[k], &objects[k], 32000, level);
        },
        [&](const event& e) { objects = {momentum(e, 0), momentum(e, 1), momentum(e, 2)}; });
  }

  write_tree(
      "signs_in_names", events,
      [&](TTree& tree) {
        for (std::size_t k = 0; k < 3; ++k) tree.Branch(std::array{"K+", "pi+", "pi-"}[k], &objects[k]);
      },
      [&](const event& e) { objects = {momentum(e, 0), momentum(e, 1), momentum(e, 2)}; });

  std::array<ROOT::Math::PxPyPzEVector, 3> generic;  // ROOT stores them as floats
  write_tree(
      "generic_vectors", events,
      [&](TTree& tree) {
        for (std::size_t k = 0; k < 3; ++k) tree.Branch((std::string(labels[k]) + ".").c_str(), &generic[k]);
      },
      [&](const event& e) {
        for (std::size_t k = 0; k < 3; ++k) generic[k].SetPxPyPzE(e[4 * k + 1], e[4 * k + 2], e[4 * k + 3], e[4 * k]);
      });

  TClonesArray clones("TLorentzVector");
  write_tree(
      "clones", events, [&](TTree& tree) { tree.Branch("p", &clones); },
      [&](const event& e) {
        for (int k = 0; k < 3; ++k) *dynamic_cast<TLorentzVector*>(clones.ConstructedAt(k)) = momentum(e, k);
      });
}

void write_histograms(const char* path) {
  TFile file(path, "RECREATE");
  TH2D square("square", "", 2, 0, 1, 3, 0, 1);
  square.Fill(0.25, 0.9, 3);
  square.Write();
  TH2F("turned", ";#theta'_{13};m'_{13}", 2, 0, 1, 2, 0, 1).Write();
  file.mkdir("maps")->cd();
  TH2D("titled", ";m^{2}_{13} [GeV^{2}/c^{4}];m_{23} (GeV/c^{2})", 2, 0, 28, 2, 0, 5).Write();
  TH1D("plain", ";mass", 2, 0, 5).Write();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    write_histograms(argv[1]);
    return 0;
  }
  if (argc != 3) return 2;
  std::ifstream text(argv[1]);
  std::string header;
  std::getline(text, header);
  std::vector<event> events;
  for (event e{}; text.peek() != EOF; events.push_back(e)) {
    for (double& value : e) (text >> value).ignore();
  }
  TFile file(argv[2], "RECREATE");
  write_numbers(events);
  write_indirect(events);
  file.mkdir("objects")->cd();
  write_objects(events);
}
