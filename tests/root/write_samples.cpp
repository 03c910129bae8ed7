// write_samples EVENTS.csv OUT.root: saves three-body events (E px py pz of each, then the weight) as physicists do, in
// a tree for each way.
#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <vector>

#include <Math/Vector4D.h>
#include <TClonesArray.h>
#include <TFile.h>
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

}  // namespace

int main(int argc, char** argv) {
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
  file.mkdir("objects")->cd();
  write_objects(events);
}
