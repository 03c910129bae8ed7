// Small tables as people save them: of tags, systematic errors, counts, values and histograms.
#include <fmt/format.h>

#include "support/files.hpp"
#include "support/peaks.hpp"

namespace {

struct saved_tables {
  support::scratch_folder folder;

  [[nodiscard]] table_source operator()(const std::string& text) const {
    return table_file(folder.write("table.csv", text));
  }
};

}  // namespace

TEST_CASE("a table's unused column 'background' gets no hint of a purity", "[io]") {
  const saved_tables saved;
  const std::string notes = detail::joined(saved("mass,background\n1.9,3\n2.0,4\n").read({{"mass"}}).notes, "; ");
  CHECK_THAT(notes, has_text("left unused: background") && !has_text("purity"));
}

TEST_CASE("a table of tags gives one branching fraction however it is written, or an error", "[io]") {
  const saved_tables saved;
  const auto B = [&](const std::string& text) {
    return branching_fraction(measured(78, 16), read_tags(saved(text)), 0.35);
  };
  const std::string header = "name,st_yield,st_efficiency,dt_efficiency\n";
  const double expected = 78 / (0.35 * (31957 * 6 / 47.0 + 135859 * 5 / 39.0));
  for (const std::string& text :
       {header + "a,31957,47,6\nb,135859,39,5\n", header + "a,\"31,957\",47,6\nb,\"135,859\",39,5\n",
        header + "a,31957,0.47,0.06\nb,135859,0.39,0.05\n",
        std::string("mode;st_yield;st_efficiency [%];dt_efficiency\na;31957;47,0;6,0\nb;135859;39,0;5,0\n")}) {
    INFO(text);
    CHECK_THAT(B(text).value, WithinRel(expected, 1e-12));
  }
  CHECK_THROWS_WITH(B(header + "a,31957,47.4,0.0596\n"), has_text("give both in one unit"));
  CHECK_THROWS_WITH(B(header + "a,31957,47,6\na,31957,47,6\n"), has_text("row 3: it repeats row 2"));
  CHECK_THROWS_WITH(B(header + "a,300,47,6\nb,200,39,5\n,500,44,6\n"), has_text("row 4: its 'st_yield' is the sum"));
  CHECK_THROWS_WITH(B(header + "a,300 ± 20,47%,6%\n"), has_text("is not a number"));
  CHECK_THROWS_WITH(B("name,st_yield,st_efficiency\na,31957,47\n"), has_text("dt_efficiency"));
  const auto with_error = [&](const std::string& name) {
    return B("name,st_yield,st_efficiency,dt_efficiency," + name + "\na,10000,47,6,100\n");
  };
  for (const char* name : {"st_yield_error", "st_yield_err", "ST_yield_unc"})
    CHECK_THAT(with_error(name).systematic(), WithinRel(0.01 * with_error(name).value, 1e-9));
  CHECK_THROWS_WITH(with_error("st_yield_sigma"), has_text("if it is 'st_yield_error', call it so"));
}

TEST_CASE("a systematic error whose name starts with # counts", "[io]") {
  const saved_tables saved;
  CHECK_THAT(systematic_factors(saved("name,B,correlated\n# of single tags,3.0,1\ntracking,4.0,1\n"), "B").systematic(),
             WithinRel(0.05, 1e-9));
  CHECK_THAT(systematic_factors(saved("name,B\n# from the note\ntracking,4.0\n"), "B").systematic(),
             WithinRel(0.04, 1e-9));
  CHECK_THROWS_WITH(systematic_factors(saved("name,B\na,1\nb,2\nc,3\nOverall,3.7\n"), "B"), has_text("is the sum"));
  CHECK_THROWS_WITH(systematic_factors(saved("name,B\nPID,0.03\ntracking,0.04\n"), "B"),
                    has_text("could be fractions"));
}

TEST_CASE("counts and values are matched by their labels, and no comma is misread", "[io]") {
  const saved_tables saved;
  const parameter N = support::free("N", 900);
  const counts counted{"c", {{"Kpi", N * 1.0}, {"KKpi", N * 2.0}}};
  const gaussian_values values{"v", {{"Kpi", N * 1.0}, {"KKpi", N * 2.0}}};
  CHECK(fit(counted, {saved("mode,counts\nKKpi,\"2,000\"\nKpi,\"1,000\"\n")}).nll ==
        fit(counted, {saved("count\n1000\n2000\n")}).nll);
  CHECK_THROWS_WITH(fit(counted, {saved("mode,count\nKKpi,2000\nKSK,1000\n")}), has_text("KSK"));
  CHECK_THROWS_WITH(fit(counted, {saved("name,count,sidebnd\nKpi,1000,3\nKKpi,2000,4\n")}),
                    has_text("'sidebnd' is unknown"));
  CHECK_THAT(fit(values, {saved("name,value,error\nKpi,\"1,020\",30.5\nKKpi,\"2,040\",45.5\n")}).value("N"),
             WithinAbs(1020, 0.1));
  CHECK_THROWS_WITH(fit(values, {saved("name,value,error\nKpi,\"1,020\",31\nKKpi,\"2,040\",45\n")}),
                    has_text("row 2") && has_text("1,020"));
  CHECK_THROWS_WITH(fit(values, {saved("name,value,error [%]\nKpi,1020,3\nKKpi,2040,4\n")}),
                    has_text("could be relative"));
}

TEST_CASE("a histogram is never fitted as single events, and may be weighted", "[io]") {
  const saved_tables saved;
  const spectrum model = support::peak_on_flat(300, 700).binned({14});
  const auto histogram = [&](const std::string& header, const std::function<std::string(int)>& cells) {
    std::string text = header + '\n';
    for (int bin = 0; bin < 14; ++bin)
      text += fmt::format("{:.3f},{}\n", 1.905 + 0.01 * bin, cells(bin == 6 || bin == 7 ? 200 : 50));
    return fit(model, {saved(text)});
  };
  const auto plain = [](int count) { return std::to_string(count); };
  const yield_fit counted = histogram("m,count", plain);
  CHECK(histogram("m,Counts", plain).nll == counted.nll);
  CHECK_THROWS_WITH(histogram("m,y", plain), has_text("--rename y=count"));
  CHECK_THROWS_WITH(histogram("m,weight", plain), has_text("--rename weight=count"));
  CHECK_THROWS_WITH(fit(model, {saved("m,count\n1.905,50\n1.915,50\n")}), has_text("no row for the bin at m = 1.925"));
  const yield_fit halved =
      histogram("m,count,variance", [](int count) { return fmt::format("{},{}", count / 2.0, count / 4.0); });
  CHECK_THAT(halved.value("signal"), WithinRel(counted.value("signal") / 2, 1e-3));
  CHECK_THAT(halved.error("signal"), WithinRel(counted.error("signal") / 2, 0.01));
}

TEST_CASE("a vetoed range is left out of the data and of the normalisation", "[io]") {
  data_table events{{{"m", {}}}};
  for (int k = 0; k < 1400; ++k) events.columns[0].values.push_back(1.9 + 1e-4 * (k + 0.5));
  for (int k = 0; k < 500; ++k) events.columns[0].values.push_back(1.921 + 1e-5 * k);
  const spectrum whole = support::peak_on_flat(30, 700);
  const spectrum part = GENERATE(false, true) ? whole.binned({14}) : whole;
  const yield_fit found = fit(part.vetoed(support::mass.between(1.92, 1.93)), {events});
  CHECK_THAT(found.value("background"), WithinAbs(1400, 1));
  CHECK_THAT(found.value("signal"), WithinAbs(0, 1));
  const support::scratch_folder folder;
  write_table(folder / "a.csv", events);
  CHECK_THROWS_WITH(fit(part, {table_file(folder / "a.csv", {.cut = "m > 1.93"})}), has_text("use --veto"));
}

TEST_CASE("a table's labels and names read back, whatever they are", "[io]") {
  const saved_tables saved;
  const std::vector<std::string> labels{"a \"b\"", "=1+1", "#1", "%a", "Λ, K", "'x", "12", "-y", "a;b"};
  const std::string column = GENERATE("count", "=\"n\", m");
  data_table table{{{column, {}}}, labels};
  while (table.columns[0].values.size() < labels.size())
    table.columns[0].values.push_back(static_cast<double>(table.columns[0].values.size()));
  const std::string path = saved.folder / GENERATE("a.csv", "a.tsv", "a.csv.gz");
  write_table(path, table);
  const data_table back = table_file(path).read({{column}, {}, true});
  CHECK(back.labels == labels);
  CHECK(back[column] == table[column]);
  CHECK_THROWS_WITH(saved("name,count\nK\xB5,3\n").read({{"count"}, {}, true}), has_text("not in UTF-8"));
}
