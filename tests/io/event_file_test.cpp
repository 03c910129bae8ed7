#include <random>

#include <amp/events/exact_text.hpp>
#include <amp/events/table_file.hpp>

#include "support/saved_sample.hpp"

using support::saved_sample;

TEST_CASE("a written file reads back to the same bits, across chunks", "[io]") {
  const saved_sample file(GENERATE(1, 2048, 5000));
  CHECK(file.nll(file.clean) == file.nll(file.events));
}

TEST_CASE("numbers of every size are written exactly", "[io]") {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> exponent(-3, 1.2);
  std::vector<double> values{
      0, 0.01, -0.01, 8, std::nextafter(8.0, 0), std::nextafter(0.01, 0), 1, -2.2250738585072014e-308};
  while (values.size() < 200'000) values.push_back((values.size() % 2 == 0 ? 1 : -1) * std::pow(10, exponent(random)));
  const auto survives = [](double value) {
    std::array<char, detail::longest_field> text{};
    return std::stod(std::string(text.data(), detail::write_exact(text.data(), value))) == value;
  };
  CHECK(std::ranges::all_of(values, survives));
}

TEST_CASE("a file as people save it gives the clean file's result", "[io]") {
  const saved_sample file;
  const std::map<std::string, std::string> forms{
      {"CRLF and a byte-order mark", "\xEF\xBB\xBF" + file.changed("\n", "\r\n")},
      {"CR", file.changed("\n", "\r")},
      {"no last newline", file.clean.substr(0, file.clean.size() - 1)},
      {"semicolons and decimal commas", std::regex_replace(file.changed(",", ";"), std::regex("\\."), ",")},
      {"tabs", file.changed(",", "\t")},
      {"aligned, with a commented header", "# " + file.changed(",", "   ")},
      {"spaces after commas", file.changed(",", ", ")},
      {"quotes", file.changed("([^,\n]+)", "\"$1\"")},
      {"titles, comments and blank lines",
       "Simulated events, 2 GeV\n\n" +
           file.changed("\n", "\n\n#note of 2026-12-31, 10:15, about the sample\n#0.5,0.1,0.2,0.3,0.5,0.1,0.2\n,,,\n")},
      {"trailing delimiters", file.changed("\n", ",\n")},
      {"a text column", file.changed("\n", ",\"run 7, day 2\"\n")},
      {"an index", "," + std::regex_replace(file.clean, std::regex("\n(.)"), "\n7,$1")},
      {"a row of units", std::regex_replace(file.clean, std::regex("weight\n"), "weight\nGeV,GeV/c,GeV/c,GeV/c\n")},
      {"units in the names", file.changed("(_E|_p[xyz])", "$1 [GeV/c]")},
      {"a title that names components", "px py pz E of each particle\n4.178\n" + file.clean},
      {"a header again", file.changed("weight\n", "weight\n" + file.clean.substr(0, file.clean.find('\n') + 1))},
      {"Fortran's exponents", file.changed("(\\.[0-9]+),", "$1D+00,")},
      {"typeset minus signs", file.changed(",-", ",−")},
      {"LHCb's names", std::regex_replace(file.changed("_p([xyz])", "_TRUEP_$1"), std::regex("_E,"), "_TRUEP_E,")},
      {"plus signs", file.changed(",([0-9])", ",+$1")},
      {"the component first", file.changed("(\\w+)_(E|p[xyz])", "$2_$1")},
      {"capitals without a separator",
       std::regex_replace(file.changed("(\\w+)_p([xyz])", "P$2$1"), std::regex("(\\w+)_E"), "En$1")}};
  for (const auto& [name, text] : forms) {
    INFO(name);
    CHECK(file.nll(text) == file.nll(file.events));
  }
}

TEST_CASE("named particles are taken in the order named", "[io]") {
  const saved_sample file;
  const std::string swapped = file.text_of(support::exchanged(file.events, 0, 2));
  CHECK_THROWS_WITH(file.nll(swapped), has_text("row 2") && has_text("fit the order pi_minus pi_plus K_plus") &&
                                           has_text("--particles pi_minus,pi_plus,K_plus"));
  CHECK(file.nll(swapped, {{"pi_minus", "pi_plus", "K_plus"}}) == file.nll(file.events));
  CHECK_THROWS_WITH(file.nll(file.clean, {{"K_plus", "pi_plus", "pi_mnus"}}), has_text("did you mean 'pi_minus'"));
  CHECK_THROWS_WITH(file.nll(file.clean, {{"K_plus", "pi_plus", "pi_plus"}}), has_text("named twice"));
}

TEST_CASE("a broken file is refused by file, row and cause", "[io]") {
  const saved_sample file;
  const auto refusal = [&](const std::string& text, const std::string& message) {
    CHECK_THROWS_WITH(file.nll(text), has_text("events.csv" + message));
  };
  const auto scaled = [&](double factor) {
    event_table table = file.events;
    for (double& component : table.momenta) component *= factor;
    return file.text_of(table);
  };
  const std::string at_rest = "0.493677,0,0,0,0.13957,0,0,0,0.13957,0,0,0,";
  refusal("", ": the file is empty");
  const std::string bracketed = file.changed(",-([0-9.]+)", ",($1)");
  refusal(bracketed.substr(bracketed.find('\n') + 1), ", row 1: '(");
  refusal("Dear all,\nhere it is.\n", ": there are no events");
  refusal(file.clean.substr(file.clean.find('\n') + 1),
          ", row 1: beside E px py pz of each particle, column 13 could be a weight");
  refusal(file.clean.substr(0, file.clean.find('\n') + 1), ": there are no events");
  refusal(std::string("K\0_\0E\0", 6), ": this is not plain text");
  refusal(file.changed("pi_plus_pz", "other"), ", row 1: the particle 'pi_plus' has no column for pz");
  refusal(file.changed("weight", "K_plus_E"), ", row 1: two columns are called 'k_plus_e'");
  refusal(file.changed("pi_plus_p[xyz]", "other"), ": it names the momenta of K_plus, pi_minus");
  refusal(file.with_row(4, "1,2,3"), ", row 4: there are 3 fields, and the header has 13");
  refusal(file.with_row(4, at_rest + "1,2"), ", row 4: there are 14 fields");
  refusal(file.with_row(5, at_rest + "1.2.3"), ", row 5: '1.2.3' in the column 'weight' is not a number");
  refusal(file.with_row(5, at_rest + "\"1,000\""), ", row 5: '1,000' in the column 'weight' is not a number");
  refusal(file.with_row(5, at_rest), ", row 5: the column 'weight' is empty");
  refusal(file.with_row(6, "nan" + at_rest.substr(8) + "1"), ", row 6: a momentum is not a finite number");
  for (const std::string cell : {"#N/A", "#DIV/0!", "####"}) {
    refusal(file.with_row(3, cell + at_rest.substr(8) + "1"), ", row 3: '" + cell + "' in the column 'K_plus_E'");
  }
  refusal(file.with_row(7, at_rest + "1"), ", row 7: the event lies outside the phase space");
  refusal(scaled(-1), ", row 2: particle 1 (K_plus) has the energy -");
  const std::string in_mev = scaled(1000);
  CHECK_THROWS_WITH(file.nll(file.clean + in_mev.substr(in_mev.rfind('\n', in_mev.size() - 2) + 1)),
                    has_text("row 14") && has_text("MeV"));
  CHECK_THROWS_WITH(file.nll(event_file("no/such.csv")), has_text("no/such.csv: No such file"));
}

TEST_CASE("a spreadsheet's error in a narrow table is no comment", "[io]") {
  const support::scratch_folder folder;
  const std::string cell = GENERATE("#DIV/0!", "#N/A", "#WERT!");
  const auto read = [&](const std::string& text) { return table_file(folder.write("m.csv", text)).read({{"m"}}); };
  CHECK_THROWS_WITH(read("m\r\n1.5\r\n" + cell + "\r\n1.7\r\n"), has_text("row 3") && has_text(cell));
  CHECK_THROWS_WITH(read("m\n" + cell + "\n1.7\n"), has_text("row 2") && has_text(cell));
  CHECK_THROWS_WITH(read("m,x\n1.5,1\n" + cell + ",2\n"), has_text("row 3") && has_text(cell));
  CHECK(read("m\n1.5\n#note!\n1.7\n").size() == 2);
}
