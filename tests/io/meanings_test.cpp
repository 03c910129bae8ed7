// Columns beside the momenta that change what the events mean.
#include <fmt/format.h>

#include <amp/analysis/amplitude_fit.hpp>

#include "support/saved_sample.hpp"

namespace {

using momenta = support::saved_sample::momenta;
using numbers = std::vector<double>;

/// The clean file with one more column, whose value depends on the event's number.
std::string with_column(const support::saved_sample& file, const std::string& name,
                        const std::function<double(int)>& value, bool has_weight = false) {
  int e = 0;
  return file.table("K_px,K_py,K_pz,a_px,a_py,a_pz,b_px,b_py,b_pz," + name + (has_weight ? ",weight" : ""),
                    [&](const momenta& p, double w) {
                      numbers row;
                      for (const auto& each : p) row.insert(row.end(), {each.px, each.py, each.pz});
                      row.push_back(value(e++));
                      if (has_weight) row.push_back(w);
                      return row;
                    });
}

reaction neutral_decay() {
  return amplitude_model(coupling(1, 0) * channel(D0).to(K_S, pi_plus, pi_minus).phase_space_term()).process();
}

}  // namespace

TEST_CASE("the tracks' charges or codes sort each event, under any name", "[io]") {
  const support::saved_sample file(300);
  const auto [suffix, codes] =
      GENERATE(std::pair{"Charge", numbers{1, 1, -1}}, std::pair{"zz", numbers{1, 1, -1}},
               std::pair{"ID", numbers{321, 211, -211}}, std::pair{"what", numbers{321, 211, -211}});
  std::string header = "weight";
  for (const std::string track : {"H1_", "H2_", "H3_"})
    header += fmt::format(",{0}E,{0}PX,{0}PY,{0}PZ,{0}{1}", track, suffix);
  std::mt19937 random(1);
  const auto shuffled = [&, &codes = codes](const momenta& p, double w) {
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::shuffle(order, random);
    const double sign = random() % 2 == 0 ? 1 : -1;
    numbers row{w};
    for (const std::size_t k : order)
      row.insert(row.end(), {p[k].E, sign * p[k].px, sign * p[k].py, sign * p[k].pz, sign * codes[k]});
    return row;
  };
  const std::string text = file.table(header, shuffled);
  CHECK_THAT(file.nll(text), WithinAbs(file.nll(file.events), 1e-9));
  CHECK_THAT(file.notes(text), has_text("are of the conjugate decay"));
  event_table fast = file.events;
  for (std::size_t k = 0; k < fast.momenta.size(); k += 4) {
    const double energy = fast.momenta[k];
    fast.momenta[k] = std::cosh(5.0) * energy + std::sinh(5.0) * fast.momenta[k + 3];
    fast.momenta[k + 3] = std::sinh(5.0) * energy + std::cosh(5.0) * fast.momenta[k + 3];
  }
  const auto in_flight = [&, e = std::size_t{0}](const momenta& /*at_rest*/, double w) mutable {
    ++e;
    return shuffled({fast.momentum(e - 1, 0), fast.momentum(e - 1, 1), fast.momentum(e - 1, 2)}, w);
  };
  CHECK_THAT(file.nll(file.table(header, in_flight)), WithinAbs(file.nll(file.events), 1e-5));
  const std::string wrong = text + "1,1,0,0,0.5,1,1,0,0,0.5,1,1,0,0,0.5,1\n";
  CHECK_THROWS_WITH(file.nll(wrong), has_text("row 302: no order of its tracks") && has_text("1 of the 301 events"));
  CHECK(file.nll(wrong, {.drop_bad_events = true}) == file.nll(text));
}

TEST_CASE("the parent's code gives the flavour, and another column of signs is refused", "[io]") {
  const reaction process = neutral_decay();
  const support::scratch_folder folder;
  const auto s12_of = [&](const std::string& name, int code, const event_format& format = {}) {
    const std::string text = fmt::format("s12,s13,{0}\n0.8,1.5,{1}\n0.9,1.4,{2}\n", name, code, -code);
    const event_table events = read_events(event_file(folder.write("a.csv", text), format), process);
    return std::pair{std::lround(10 * support::mass2_of(events, 0, {0, 1})),
                     std::lround(10 * support::mass2_of(events, 1, {0, 1}))};
  };
  const std::pair conjugated{8L, 14L};
  for (const char* name : {"D0_ID", "pdg", "whatever"}) CHECK(s12_of(name, 421) == conjugated);
  CHECK(s12_of("flavour", 1) == conjugated);
  CHECK_THROWS_WITH(s12_of("slow_pion_ID", 211), has_text("--rename slow_pion_ID=flavour"));
  CHECK_THROWS_WITH(s12_of("tag", 1), has_text("could be the charge or the flavour"));
  CHECK(s12_of("tag", 1, {.renamed = {{"tag", "flavour"}}}) == conjugated);
  CHECK_THROWS_WITH(s12_of("Dtag_ID", 421), has_text("could be the charge or the flavour"));
  CHECK(s12_of("Dtag_ID", -421, {.renamed = {{"Dtag_ID", "is_antiparticle"}}}) == conjugated);
  CHECK(s12_of("Polarity", 1) == std::pair{8L, 9L});
}

TEST_CASE("a flavour in any other form is refused by name, and can be taken", "[io]") {
  const support::scratch_folder folder;
  const auto file_with = [&](const std::string& names, const std::string& even, const std::string& odd,
                             const std::string& last) {
    std::string text = "s12,s13," + names + '\n';
    for (int e = 0; e < 30; ++e)
      text += fmt::format("{},1.5,{}\n", 0.8 + 1e-3 * e, e == 29 ? last : std::array{even, odd}[e % 2]);
    return folder.write("a.csv", text);
  };
  using row = std::array<std::string, 4>;
  for (const auto& [names, even, odd, last] :
       {row{"isD0", "True", "False", "True"}, row{"flavour", "1", "0", "1"}, row{"D0flavor", "1", "2", "1"},
        row{"sign", "+", "-", "+"}, row{"kaon", "1", "-1", "-999"},
        row{"D0_ID,pis_ID", "421,211", "421,-211", "421,211"}}) {
    INFO(names);
    CHECK_THROWS_WITH(read_events(event_file(file_with(names, even, odd, last)), neutral_decay()),
                      has_text("could be the charge or the flavour"));
  }
  const event_table events = read_events(
      event_file(file_with("isD0", "True", "False", "True"), {.renamed = {{"isD0", "is_particle"}}}), neutral_decay());
  CHECK_THAT(support::mass2_of(events, 0, {0, 1}), WithinAbs(0.8, 1e-9));
  CHECK_THAT(support::mass2_of(events, 1, {0, 1}), WithinAbs(1.5, 1e-9));
}

TEST_CASE("a column that may be a weight is taken or refused by name, and others are listed", "[io]") {
  const support::saved_sample file;
  const auto varies = [&](int e) { return file.events.weights[e]; };
  for (const std::string name : {"signal", "purity", "EVT_WGT", "nSig_sw", "sWeight", "mcw", "Gewicht", "p_sig",
                                 "signalProb", "Qfactor", "w2"}) {
    INFO(name);
    const std::string text = with_column(file, name, varies);
    CHECK_THROWS_WITH(file.nll(text), has_text("--rename " + name + "=weight"));
    CHECK_THAT(file.nll(text, {.renamed = {{name, "weight"}}}), WithinAbs(file.nll(file.events), 1e-9));
  }
  for (const std::string name : {"chi2", "runNumber", "m_sig", "W_mass", "BDT", "width"}) {
    const std::string text = with_column(file, name, varies);
    CHECK_THAT(file.nll(text), WithinAbs(file.nll(file.unweighted()), 1e-9));
    CHECK_THAT(file.notes(text), has_text("left unused: " + name));
  }
  const support::scratch_folder folder;
  const likelihood pure(
      file.model, {{event_file(folder.write("events.csv", with_column(file, "background", varies))), file.events}});
  CHECK_THAT(detail::joined(pure.notes(), "; "), has_text("only with a purity below 1"));
  CHECK_THAT(file.notes(with_column(file, "\"old, background, x\"", varies)),
             has_text("left unused") && !has_text("purity"));
  CHECK_THROWS_WITH(file.nll(with_column(file, "pid_weight", varies, true)),
                    has_text("'pid_weight' could be the weight"));
}

TEST_CASE("AmpGen's genPdf divides the weights of Monte Carlo, and not those of data", "[io]") {
  const support::saved_sample file(200);
  const support::scratch_folder folder;
  const auto density = [](int e) { return 1.0 + e % 7; };
  const std::string path = folder.write("a.csv", with_column(file, "genPdf", density, true));
  event_table divided = file.events;
  for (int e = 0; double& weight : divided.weights) weight /= density(e++);
  const auto nll = [&](const event_source& data, const event_source& mc) {
    likelihood function(file.model, {{data, mc}});
    return function(function.start());
  };
  CHECK_THAT(nll(file.events, event_file(path)), WithinAbs(nll(file.events, divided), 1e-8));
  CHECK_THAT(nll(event_file(path), divided), WithinAbs(nll(file.events, divided), 1e-8));
}

TEST_CASE("a full row that starts as a comment does is never dropped in silence", "[io]") {
  const support::saved_sample file(20);
  const auto labelled = [&](const std::string& label) {
    std::string text;
    std::istringstream lines(file.clean);
    int row = 0;
    for (std::string line; std::getline(lines, line); ++row)
      text += (row == 0 ? "id" : std::array<std::string, 2>{label, "a"}[row % 2]) + ',' + line + '\n';
    return text;
  };
  CHECK(file.nll(labelled("\"%a\"")) == file.nll(file.events));
  CHECK_THROWS_WITH(file.nll(labelled("#1")), has_text("row 3"));
  const std::size_t second = file.clean.find('\n') + 1;
  CHECK_THAT(file.notes(file.clean.substr(0, second) + "# " + file.clean.substr(second)), has_text("comment"));
}

TEST_CASE("a point on a corner of the Dalitz plot is an event", "[io]") {
  const support::scratch_folder folder;
  const reaction process = neutral_decay();
  const event_table events =
      read_events(event_file(folder.write("a.csv", "s13,s23\n0.94745,1.86931\n1.4,0.9\n1.41,0.91\n")), process);
  REQUIRE(events.size() == 3);
  CHECK_THAT(support::mass2_of(events, 0, {1, 2}), WithinAbs(1.86931, 1e-3));
}
