#include <fmt/format.h>

#include <amp/analysis/evaluate.hpp>

#include "support/saved_sample.hpp"

namespace {

using three_momenta = support::saved_sample::momenta;
using numbers = std::vector<double>;
constexpr double new_line = NAN;

/// Of each particle in turn. In `order`, 0 is E, 1 to 3 are px, py and pz, 4 is the mass, and 5 a new line.
numbers components(const three_momenta& p, const std::vector<std::size_t>& order, double unit = 1) {
  numbers all;
  for (const auto& each : p) {
    for (const std::size_t mu : order)
      all.push_back(mu == 5 ? new_line : unit * (mu == 4 ? std::sqrt(mass2(each)) : each[mu]));
  }
  return all;
}

numbers operator+(numbers a, const numbers& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace

TEST_CASE("the masses settle the layout of named columns, and a note says it", "[io]") {
  const support::saved_sample file(70);
  const auto check = [&](const std::string& text, const std::string& note) {
    INFO(text.substr(0, 400));
    CHECK_THAT(file.nll(text), WithinAbs(file.nll(file.events), 1e-7));
    CHECK_THAT(file.notes(text), has_text("events.csv is read " + note));
  };
  check(file.table("px1,py1,pz1,E1,px2,py2,pz2,E2,px3,py3,pz3,E3,Weight",
                   [](auto p, double w) { return components(p, {1, 2, 3, 0}, 1000) + numbers{w}; }),
        "in MeV");
  check(file.table("p1x,p1y,p1z,p2x,p2y,p2z,p3x,p3y,p3z,weight",
                   [](auto p, double w) { return components(p, {1, 2, 3}) + numbers{w}; }),
        "with energies from the masses");
  check(file.table("weight,a_pt,a_eta,a_phi,b_pt,b_eta,b_phi,c_pt,c_eta,c_phi",
                   [](auto p, double w) {
                     numbers row{w};
                     for (const auto& q : p)
                       row = row + numbers{1000 * std::hypot(q.px, q.py), std::asinh(q.pz / std::hypot(q.px, q.py)),
                                           std::atan2(q.py, q.px)};
                     return row;
                   }),
        "in MeV, with energies");
  check(file.table("D_E,D_px,D_py,D_pz,vtx_x,vtx_y,vtx_z," + file.clean.substr(0, file.clean.find('\n')),
                   [](auto p, double w) {
                     return numbers{1.96835, 0, 0, 0, 1, 2, 3} + components(p, {0, 1, 2, 3}) + numbers{w};
                   }),
        "with the particles K_plus, pi_plus, pi_minus");
  for (const char* names : {"s13,s23", "m13Sq,m23Sq", "m2_K_pim,M2(pi+pi-)", "s02,s12", "m13,m23", "m2ac,m2bc"}) {
    check(file.table(names + std::string(",weight"),
                     [](auto p, double w) { return numbers{mass2(p[0] + p[2]), mass2(p[1] + p[2]), w}; }),
          "with ");
  }
  check(file.table("m12,m23,weight",
                   [](auto p, double w) {
                     return numbers{1000 * std::sqrt(mass2(p[0] + p[1])), 1000 * std::sqrt(mass2(p[1] + p[2])), w};
                   }),
        "with m12 as m12 and m23 as m23, in MeV");
  check(file.table(
            "event px py pz E weight",
            [](auto p, double w) {
              numbers lines;
              for (const auto& q : p) lines = lines + numbers{7, q.px, q.py, q.pz, q.E, w, new_line};
              return lines;
            },
            " "),
        "one particle a line, with weights");
  CHECK(file.notes(file.clean).empty());
}

TEST_CASE("the masses settle the layout of columns without names", "[io]") {
  const support::saved_sample file(GENERATE(1, 3, 2100));
  const auto check = [&](const std::string& text, bool weighted, const std::string& note,
                         const event_format& format = {}) {
    INFO(text.substr(0, 400));
    CHECK_THAT(file.nll(text, format), WithinAbs(file.nll(weighted ? file.events : file.unweighted()), 1e-7));
    CHECK_THAT(file.notes(text, format), has_text(note));
  };
  const auto laid_out = [&](const std::vector<std::size_t>& order, const char* delimiter, double unit = 1) {
    return file.table("", [&](auto p, double) { return components(p, order, unit); }, delimiter);
  };
  check(laid_out({0, 1, 2, 3}, ","), false, "as E px py pz of each particle");
  check("Simulated, 4.178 GeV\n" + std::to_string(file.events.size()) + "\n" + laid_out({1, 2, 3, 0}, "\t", 1000),
        false, "as px py pz E of each particle, in MeV");
  check(std::regex_replace(laid_out({1, 2, 3}, "  "), std::regex("\\."), ","), false, "with energies from the masses");
  check(file.table(",0,1,2,3,4,5,6,7,8,9,10,11",
                   [n = 0.0](auto p, double) mutable { return numbers{n++} + components(p, {0, 1, 2, 3}); }),
        false, "from column 2 on");
  check(file.table("a,b,c,d,e,f,g,h,i,j,k,l,weight",
                   [](auto p, double w) { return components(p, {0, 1, 2, 3}) + numbers{w}; }),
        true, "as E px py pz");
  check(laid_out({1, 2, 3, 0, 5}, " "), false, "one particle a line");
  check(file.table(
            "", [](auto p, double w) { return numbers{w, new_line} + components(p, {1, 2, 3, 0, 5}); }, "   "),
        true, "one particle a line, with weights");
  check(file.table(
            "", [](auto p, double w) { return components(p, {0, 1, 2, 3, 5}) + numbers{w}; }, ","),
        true, "one particle a line, with weights");
  check(file.table("", [](auto p, double w) { return numbers{w, mass2(p[1] + p[2]), mass2(p[0] + p[2])}; }), true,
        "with s23 as s23", {.columns = {"weight", "s23", "s13"}});
  check(file.table("", [](auto p, double) { return components({p[2], p[0], p[1]}, {0, 1, 2, 3}); }), false,
        "as E px py pz", {.particles = {"2", "3", "1"}});
  check(file.table("x,y,sw,weight",
                   [](auto p, double w) { return numbers{mass2(p[0] + p[1]), mass2(p[0] + p[2]), w, 5}; }),
        true, "with s12", {.renamed = {{"x", "s12"}, {"y", "s13"}, {"SW", "weight"}}});
}

TEST_CASE("what the masses leave open is an error that names the choices", "[io]") {
  const support::saved_sample file(70);
  const auto refusal = [&](const std::string& text, const std::string& message) {
    CHECK_THROWS_WITH(file.nll(text), has_text("events.csv, row ") && has_text(message));
  };
  const std::string header = file.clean.substr(0, file.clean.find(",weight"));
  refusal(file.table(header + ",true_E,true_px,true_py,true_pz",
                     [](auto p, double) {
                       return components(p, {0, 1, 2, 3}) + numbers{p[2].E, p[2].px + 1e-9, p[2].py, p[2].pz};
                     }),
          "K_plus,pi_plus,pi_minus as well as K_plus,pi_plus,true; choose with --particles");
  refusal(file.table("", [](auto p, double) { return numbers{mass2(p[0] + p[2]), mass2(p[1] + p[2])}; }),
          "s12,s23 as well as s13,s23; choose with --columns");
  refusal(file.table("", [](auto p, double) { return components({p[1], p[0], p[2]}, {0, 1, 2, 3}, 1000); }),
          "fit the order pi_plus K_plus pi_minus");
  refusal(file.table("ax,ay,az,bx,by,bz,cx,cy,cz",
                     [](auto p, double) { return components({p[1], p[0], p[2]}, {1, 2, 3}); }),
          "--particles b,a,c would fit");
  refusal(file.table("", [](auto p, double) { return components(p, {0, 1, 2, 3}, 1.3); }),
          "no order of its 12 columns has the masses");
  refusal(file.table("s13,s23", [](auto p, double) { return numbers{mass2(p[1] + p[2]), mass2(p[0] + p[2])}; }),
          "outside the Dalitz plot");
  const std::string lines = file.table("", [](auto p, double) { return components(p, {1, 2, 3, 0, 5}); }, " ");
  refusal(lines.substr(0, lines.rfind('\n', lines.size() - 3)), "the file ends after 2 of an event's 3 lines");
  const std::string exchanged = file.table("Kp_px,Kp_py,Kp_pz,pim_px,pim_py,pim_pz,pip_px,pip_py,pip_pz",
                                           [](auto p, double) { return components({p[0], p[2], p[1]}, {1, 2, 3}); });
  refusal(exchanged, "choose with --particles Kp,pip,pim or --particles Kp,pim,pip");
  CHECK_THAT(file.nll(exchanged, {{"Kp", "pip", "pim"}}), WithinAbs(file.nll(file.unweighted()), 1e-7));
  CHECK_NOTHROW(file.nll(std::regex_replace(exchanged, std::regex("Kp_"), "Km_")));
  CHECK_THROWS_WITH(file.nll(file.clean, {.renamed = {{"wieght", "w"}}}), has_text("did you mean 'weight'"));
}

TEST_CASE("a column without a name is ignored only as long as it is constant", "[io]") {
  const support::saved_sample file(2100);
  const auto with_weights_from = [&](double row) {
    return file.table("", [row, n = 0.0](auto p, double) mutable {
      return components(p, {0, 1, 2, 3}) + numbers{++n < row ? 1 : -0.5};
    });
  };
  CHECK(file.nll(with_weights_from(3000)) == file.nll(file.unweighted()));
  CHECK_THROWS_WITH(file.nll(with_weights_from(2090)), has_text("row 2090") && has_text("column 13 could be a weight"));
}

TEST_CASE("a column that may be the weight is never left out unasked", "[io]") {
  const support::saved_sample file(70);
  for (const std::string name : {"w", "wt", "wght", "mc_w", "sw_sig", "evtWeight"}) {
    const std::string text = file.changed("weight", name);
    CHECK_THROWS_WITH(file.nll(text), has_text("--rename " + name + "=weight"));
    CHECK(file.nll(text, {.renamed = {{name, "weight"}}}) == file.nll(file.clean));
    CHECK(file.nll(text, {.renamed = {{name, "_"}}}) == file.nll(file.unweighted()));
  }
  const auto weighted = [](auto p, double w) { return components(p, {0, 1, 2, 3}) + numbers{w}; };
  for (const char* header :
       {"V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13", "# a title that has as many words as each of the rows below"})
    CHECK_THROWS_WITH(file.nll(file.table(header, weighted, " ")), has_text("column 13 could be a weight"));
  const auto numbered = [n = 0](auto p, double) mutable {
    return numbers{1000.0 + n++ % 7, new_line} + components(p, {0, 1, 2, 3, 5});
  };
  CHECK_THROWS_WITH(file.nll(file.table("", numbered, " ")), has_text("column 1 could be a weight"));
}

TEST_CASE("charges in a file must agree with the channel", "[io]") {
  const support::saved_sample file(70);
  const auto exchanged = [](auto p, double) { return components({p[0], p[2], p[1]}, {1, 2, 3}); };
  using labels = std::array<std::string, 3>;
  for (const auto& names : {labels{"Kplus_TRUEP", "piminus_TRUEP", "piplus_TRUEP"}, labels{"Ds_K", "Ds_pim", "Ds_pip"},
                            labels{"kaon", "pion_minus", "pion_plus"}, labels{"Km", "pip", "pim"}}) {
    for (const auto& axes : {labels{"_X", "_Y", "_Z"}, labels{"_0", "_1", "_2"}}) {
      std::vector<std::string> header;
      for (std::size_t c = 0; c < 9; ++c) header.push_back(names[c / 3] + axes[c % 3]);
      CHECK_THROWS_WITH(file.nll(file.table(detail::joined(header, ","), exchanged)), has_text("in the wrong order"));
    }
  }
  const auto with_codes = [&](const std::array<std::size_t, 3>& order) {
    return file.table(
        "",
        [&](auto p, double) {
          numbers lines;
          for (const std::size_t k : order)
            lines = lines + numbers{std::array{321.0, 211.0, -211.0}[k], p[k].E, p[k].px, p[k].py, p[k].pz, new_line};
          return lines;
        },
        " ");
  };
  const auto as_names = [](const std::string& text) {
    return std::regex_replace(std::regex_replace(text, std::regex("(^|\n)(321|211) "), "$1x+ "), std::regex("\n-211 "),
                              "\nx- ");
  };
  for (const std::string& text : {with_codes({0, 1, 2}), as_names(with_codes({0, 1, 2}))})
    CHECK(file.nll(text) == file.nll(file.unweighted()));
  for (const std::string& text : {with_codes({0, 2, 1}), as_names(with_codes({0, 2, 1}))}) {
    CHECK(file.nll(text) == file.nll(file.unweighted()));
    CHECK(file.nll(text, {.particles = {"1", "3", "2"}}) == file.nll(file.unweighted()));
  }
}

TEST_CASE("headers are found as NumPy, pandas and people write them", "[io]") {
  const support::saved_sample file(70);
  const std::string names = file.clean.substr(0, file.clean.find('\n'));
  const std::string spaced = std::regex_replace(names, std::regex(","), " ");
  const auto row = [](auto p, double w) { return components(p, {0, 1, 2, 3}) + numbers{w}; };
  const auto indexed = [&, n = 0.0](auto p, double w) mutable { return numbers{n++} + row(p, w); };
  for (const std::string& text :
       {file.table("# " + names, row, " "), file.table("# " + spaced, row), file.table(" " + spaced, indexed, " "),
        file.table(fmt::format("# {}\n{}", spaced, names), row),
        file.table(fmt::format("# the columns are {0}\n{0}", spaced), row, " "),
        file.table("E,px,py,pz,E,px,py,pz,E,px,py,pz,weight", row)}) {
    INFO(text.substr(0, 400));
    CHECK(file.nll(text) == file.nll(file.clean));
  }
  for (const char* title : {"# K(E px py pz) pi+(E px py pz) pi-(E px py pz)", "70 3 12"})
    CHECK(file.nll(file.table(
              title, [](auto p, double) { return components(p, {0, 1, 2, 3}); }, " ")) == file.nll(file.unweighted()));
}

TEST_CASE("a file that was joined to another or cut short loses nothing unnoticed", "[io]") {
  const support::saved_sample file(70);
  const std::string other_order =
      std::regex_replace(std::regex_replace(file.changed("pi_plus", "x"), std::regex("pi_minus"), "pi_plus"),
                         std::regex("\\bx_"), "pi_minus_");
  CHECK_THROWS_WITH(file.nll("# " + file.clean + "# " + other_order), has_text("row 72: a second header"));
  const std::string exponents = file.changed("\\.5\n", ".5000e-02\n");
  CHECK_NOTHROW(file.nll(exponents.substr(0, exponents.size() - 1)));
  for (const std::size_t lost : {2, 5})
    CHECK_THROWS_WITH(file.nll(exponents.substr(0, exponents.size() - lost)),
                      has_text("row 71: the file seems to be cut off"));
  const std::string rows = file.table("", [](auto p, double) { return components(p, {0, 1, 2, 3}); }, " ");
  for (const char* first : {"NA NA NA NA NA NA NA NA NA NA NA NA\n", "0.71 0.25\n", "0.71 0.25 0.1 0.3\n"})
    CHECK_THROWS_WITH(file.nll(first + rows), has_text("row 1: "));
}

TEST_CASE("single precision in a fast frame loses nothing by the rounding of large energies", "[io]") {
  const support::saved_sample file(700);
  // The momenta are rounded in both files. One has the energies that go with those, above 2 GeV.
  const auto nll_with = [&](bool exact_energies) {
    const auto boosted = [&](three_momenta p, double w) {
      for (auto& q : p) {
        const double squared_mass = mass2(q);
        q = {20 * q.E + std::sqrt(399.0) * q.pz, q.px, q.py, std::sqrt(399.0) * q.E + 20 * q.pz};
        q = {static_cast<float>(q.E), static_cast<float>(q.px), static_cast<float>(q.py), static_cast<float>(q.pz)};
        if (exact_energies && q.E > 2) q.E = std::sqrt(squared_mass + square(q.px) + square(q.py) + square(q.pz));
      }
      return components(p, {0, 1, 2, 3}) + numbers{w};
    };
    return file.nll(file.table(file.clean.substr(0, file.clean.find('\n')), boosted));
  };
  CHECK_THAT(nll_with(false), WithinAbs(nll_with(true), 1e-6));
}

TEST_CASE("a column of charges or flavours conjugates its events", "[io]") {
  const support::scratch_folder folder;
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus);
  const auto Kstar = Kstarbar0_892(K_minus, pi_plus);
  const auto rho = rho0_770(pi_plus, pi_minus);
  const amplitude_model own_conjugate =
      coupling(1, 0).fixed() * D(Kstar_892_minus(K_S, pi_minus), pi_plus) + coupling(1, 1).cp_violating() * D(rho, K_S);
  const amplitude_model parity_odd =
      coupling(1, 0) * support::D4[S_wave](Kstar, rho) + coupling(3, 0) * support::D4[P_wave](Kstar, rho);
  for (const amplitude_model& model : {own_conjugate, parity_odd}) {
    const event_table events = generate(model, 20);
    write_events(folder / "a.csv", events, model.process());
    const std::string text =
        std::regex_replace(std::regex_replace(support::read_text(folder / "a.csv"), std::regex("\n"), ",-421\n"),
                           std::regex("z,-421"), "z,Flavour");
    const event_source folded = event_file(folder.write("a.csv", text));
    const auto expected = evaluate(model.conjugate(), events).intensity;
    const auto found = evaluate(model, folded).intensity;
    for (std::size_t e = 0; e < 20; ++e) CHECK_THAT(found[e], WithinRel(expected[e], 1e-9));
    CHECK(std::abs(evaluate(model, events).intensity[0] / expected[0] - 1) > 1e-3);
    if (model.process().size() == 3)
      CHECK_THROWS_WITH(likelihood(model, {{folded, events}}), has_text("hide the model's CP violation"));
    CHECK_THROWS_WITH(
        evaluate(model, event_file(folder.write("b.csv", std::regex_replace(text, std::regex("-421"), "0")))),
        has_text("row 2: the charge or flavour is 0"));
  }
}

TEST_CASE("a file with the labels of the conjugate decay gets a note", "[io]") {
  const support::scratch_folder folder;
  const amplitude_model model =
      coupling(1, 0) * support::D4[P_wave](Kstarbar0_892(K_minus, pi_plus), rho0_770(pi_plus, pi_minus));
  const reaction conjugate = model.conjugate().process();
  write_events(folder / "a.csv", generate(model.conjugate(), 5), conjugate);
  std::vector<std::string> notes;
  read_events(event_file(folder / "a.csv"), conjugate, &notes);
  CHECK(notes.empty());
  read_events(event_file(folder / "a.csv"), model.process(), &notes);
  REQUIRE(notes.size() == 1);
  CHECK_THAT(notes[0], has_text("its labels are those of the conjugate decay"));
}

TEST_CASE("the sum of the labels' charges tells the conjugate decay from a wrong order", "[io]") {
  const support::scratch_folder folder;
  constexpr auto B = channel(B_plus).to(pi_plus, pi_plus, pi_minus);
  const amplitude_model model = coupling(1, 0) * B(rho0_770(pi_plus, pi_minus), pi_plus);
  const event_table events = generate(model, 5, {.flat = true});
  write_events(folder / "a.csv", events, model.process());
  CHECK(read_events(event_file(folder / "a.csv"), model.conjugate().process()).size() == 5);
  const amplitude_model reordered =
      coupling(1, 0) * channel(B_plus).to(pi_plus, pi_minus, pi_plus)(rho0_770(pi_plus, pi_minus), pi_plus);
  CHECK_THROWS_WITH(read_events(event_file(folder / "a.csv"), reordered.conjugate().process()), has_text("order"));
}

TEST_CASE("reconstructed events are counted, stay finite, and can be put onto the parent's mass", "[io]") {
  support::saved_sample file(500);
  const event_table truth = support::lorentz_transformed(file.events, 1);
  const auto scaled = [&](double factor) {
    event_table events = file.events;
    for (double* p = events.momenta.data(); p != events.momenta.data() + events.momenta.size(); p += 4) {
      const double size2 = p[1] * p[1] + p[2] * p[2] + p[3] * p[3];
      p[0] = std::sqrt(p[0] * p[0] + (factor * factor - 1) * size2);
      for (int mu = 1; mu < 4; ++mu) p[mu] *= factor;
    }
    return file.text_of(support::lorentz_transformed(events, 1));
  };
  CHECK_THAT(file.notes(scaled(1.02)), has_text("500 of the 500 events") && has_text("--mass-constraint"));
  CHECK(std::isfinite(file.nll(scaled(1.028))));
  CHECK_THROWS_WITH(file.nll(scaled(1.1)), has_text("row 2: the event lies outside") && has_text("--mass-constraint"));
  CHECK_THROWS_WITH(file.nll(scaled(1.3), {.mass_constraint = true}), has_text("row 2: the event lies outside"));
  const support::scratch_folder folder;
  for (const double factor : {0.9, 1.1}) {
    const event_table found =
        read_events(event_file(folder.write("a.csv", scaled(factor)), {.mass_constraint = true}), file.model.process());
    REQUIRE(found.size() == 500);
    for (std::size_t k = 0; k < found.momenta.size(); ++k)
      REQUIRE_THAT(found.momenta[k], WithinAbs(truth.momenta[k], 1e-9));
  }
}

TEST_CASE("in a channel without a fixed mass each event has the amplitude of its own mass", "[io]") {
  const auto model_of = [](const auto& X) {
    return amplitude_model(coupling(1, 0) *
                           X.with({.parent_barrier = barrier::unnormalised})(rho0_770(pi_plus, pi_minus), K_plus));
  };
  const amplitude_model free = model_of(support::Ds.with_mass_range(1.5, 2.5));
  for (const double mass : {1.6, 2.4}) {
    const amplitude_model fixed = model_of(support::Ds.with_masses(mass, {0.493677, 0.13957039, 0.13957039}));
    const event_table events = generate(fixed, 20);
    for (std::size_t e = 0; e < 20; ++e)
      CHECK_THAT(evaluate(free, events).intensity[e], WithinRel(evaluate(fixed, events).intensity[e], 1e-9));
    CHECK_THROWS_WITH(likelihood(free, {{.data = events, .efficiency = 1}}), has_text("needs accepted events"));
  }
  CHECK_THROWS_WITH(
      evaluate(free, generate(model_of(support::Ds.with_masses(2.7, {0.493677, 0.13957039, 0.13957039})), 1)),
      has_text("the channel has 1.5 to 2.5"));
}
