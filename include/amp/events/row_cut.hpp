// A cut on the rows of any table, and on the invariants of their events.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <muParser.h>

#include <amp/events/cut_text.hpp>
#include <amp/events/event_checks.hpp>
#include <amp/events/invariant.hpp>
#include <amp/events/row_source.hpp>

namespace amp::detail {

/// One part of a cut. Several threads may use it at once.
class condition {
 public:
  /// `names` are those of the table's columns, perhaps followed by other names for the same. A column hides an
  /// invariant of its name.
  condition(std::string text, const std::vector<std::string>& names, std::size_t width, const reaction& process)
      : text_(std::move(text)) {
    formula_ = cut_translator(names)(text_, [&](const std::string& name) {
      auto found = std::ranges::find(names, name);
      if (found == names.end())
        found = std::ranges::find(names, lower_case(name),
                                  [](const std::string& each) { return lower_case(without_unit(each)); });
      if (found != names.end())
        return fmt::format("c{}", index_of(columns_, static_cast<std::size_t>(found - names.begin()) % width));
      if (const auto variable = invariant_called(name, process))
        return fmt::format("i{}", index_of(invariants_, *variable));
      throw cut_fault(text_, unknown_name(process.size() > 0 ? "column or invariant" : "column", name, names).what());
    });
    if (!invariants_.empty()) exchanges_ = exchanges_of(process);
    try {
      evaluator trial(*this);
      trial.parser.Eval();
      if (trial.parser.GetNumResults() != 1) throw cut_fault(text_, "join its conditions with &&");
    } catch (const mu::ParserError& error) {
      throw cut_fault(text_,
                      "it is no whole expression, or has an unknown function" +
                          (error.GetToken().empty() ? "" : ", at '" + std::string(trimmed(error.GetToken())) + "'"));
    }
  }

  [[nodiscard]] const column_list& columns() const { return columns_; }
  [[nodiscard]] const std::vector<invariant>& invariants() const { return invariants_; }

  /// Clears `passes` for the rows that fail. An event must pass in each order of its identical particles. One without
  /// momenta stays, for the checks to refuse.
  void apply(const raw_rows& raw, std::span<const event_block> events, const std::string& file,
             row_mask& passes) const {
    evaluator own(*this);
    std::vector<column> masses(invariants_.size());
    for (const exchange& indices : exchanges_) {
      for (std::size_t r = 0; r < passes.size(); ++r) {
        for (std::size_t k = 0; k < masses.size() && r % block_size == 0; ++k)
          masses[k] = invariants_[k].after(indices)(events[r / block_size]);
        if (passes[r] == 0 || (!masses.empty() && std::isnan(masses[0].lanes[r % block_size]))) continue;
        for (std::size_t k = 0; k < columns_.size(); ++k) own.values[k] = raw.columns[columns_[k]][r];
        for (std::size_t k = 0; k < masses.size(); ++k)
          own.values[columns_.size() + k] = masses[k].lanes[r % block_size];
        const double value = own.parser.Eval();
        if (value != 0 && value != 1) {
          throw error_at_row(
              file, raw.rows[r],
              fmt::format("the cut has the value {}, and must be true or false; a weight belongs in a column", value));
        }
        passes[r] = static_cast<char>(value);
      }
    }
  }

 private:
  struct evaluator {
    std::vector<double> values;
    mu::Parser parser;

    explicit evaluator(const condition& of) : values(of.columns_.size() + of.invariants_.size()) {
      for (std::size_t k = 0; k < values.size(); ++k)
        parser.DefineVar(k < of.columns_.size() ? fmt::format("c{}", k) : fmt::format("i{}", k - of.columns_.size()),
                         &values[k]);
      parser.DefineFun("pow", +[](double x, double y) { return std::pow(x, y); });
      parser.DefineFun("hypot", +[](double x, double y) { return std::hypot(x, y); });
      parser.DefineInfixOprt("!", +[](double x) { return x == 0 ? 1.0 : 0.0; });
      // "1 ~ x" is Python's "not x", which binds more loosely than a comparison.
      parser.DefineOprt("~", +[](double /*one*/, double x) { return x == 0 ? 1.0 : 0.0; }, mu::prCMP - 1, mu::oaRIGHT);
      parser.DefineOprt("%", +[](double x, double y) { return std::fmod(exact(x), y); }, mu::prMUL_DIV);
      parser.DefineOprt(
          "&", +[](double x, double y) { return static_cast<double>(bits_of(x) & bits_of(y)); }, mu::prCMP - 1);
      parser.DefineOprt(
          "|", +[](double x, double y) { return static_cast<double>(bits_of(x) | bits_of(y)); }, mu::prLAND);
      parser.SetExpr(of.formula_);
    }
  };

  /// For an operation that looks at the last digits.
  static double exact(double x) {
    if (std::abs(x) >= 0x1p53)
      throw input_error(
          fmt::format("a cut takes the last digits of {:.3g}, and numbers beyond 2^53 have lost those", x));
    return x;
  }

  static std::uint64_t bits_of(double x) { return static_cast<std::uint64_t>(std::llround(exact(x))); }

  template <class T>
  static std::size_t index_of(std::vector<T>& list, const T& entry) {
    if (std::ranges::count(list, entry) == 0) list.push_back(entry);
    return std::ranges::find(list, entry) - list.begin();
  }

  /// That of all the particles too.
  static std::optional<invariant> invariant_called(const std::string& name, const reaction& process) {
    if (process.size() == 0 || !may_name_invariants(name)) return {};
    const invariant total{process.all(), name.starts_with('s')};
    return name == total.name() ? total : invariant::named(name, process);
  }

  std::string text_;
  std::string formula_;
  column_list columns_;
  std::vector<invariant> invariants_;
  std::vector<exchange> exchanges_{{}};
};

/// The rows of a table that pass some conditions on its columns. The conditions on invariants are left in `later`.
class cut_rows final : public row_source {
 public:
  cut_rows(std::unique_ptr<row_source> all, std::vector<condition> conditions, std::string file)
      : all_(std::move(all)), file_(std::move(file)) {
    static_cast<row_facts&>(*this) = *all_;
    for (condition& each : conditions) {
      cut_columns.insert(cut_columns.end(), each.columns().begin(), each.columns().end());
      (each.invariants().empty() ? conditions_ : later).push_back(std::move(each));
    }
  }

  std::vector<condition> later;

  /// If none of the first rows passes, they stand in for those that do.
  raw_rows first_rows(const column_list& columns, std::size_t most) override {
    raw_rows raw = all_->first_rows(with_own(columns), chunk_size);
    row_mask kept = passing(raw);
    if (std::ranges::count(kept, 1) == 0) kept.assign(kept.size(), 1);
    raw.keep(kept);
    raw.shorten(most);
    return raw;
  }

  row_decoder next(const column_list& columns) override {
    if (columns_.empty()) columns_ = with_own(columns);
    static_cast<row_requests&>(*all_) = *this;
    row_decoder decode = all_->next(columns_);
    if (!decode) return {};
    return [this, decode = std::move(decode)] {
      raw_rows raw = decode();
      raw.keep(passing(raw));
      return raw;
    };
  }

 private:
  [[nodiscard]] column_list with_own(column_list columns) const {
    for (const std::size_t c : cut_columns) {
      if (std::ranges::count(columns, c) == 0) columns.push_back(c);
    }
    return columns;
  }

  [[nodiscard]] row_mask passing(const raw_rows& raw) const {
    row_mask kept(raw.size(), 1);
    for (const condition& each : conditions_) each.apply(raw, {}, file_, kept);
    return kept;
  }

  std::unique_ptr<row_source> all_;
  std::string file_;
  std::vector<condition> conditions_;
  column_list columns_;
};

}  // namespace amp::detail
