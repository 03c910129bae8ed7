// Finds what a table's columns mean. What the masses settle is settled, and said in one note. What they leave open is
// an error that names the choices.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/limits.hpp>
#include <amp/events/other_columns.hpp>

namespace amp::detail {

/// The table's own names, after the user's changes.
inline column_names names_after(const event_format& format, std::vector<std::string> names) {
  if (!format.columns.empty()) {
    if (format.columns.size() != names.size())
      throw input_error(fmt::format("it has {} columns, and --columns names {}", names.size(), format.columns.size()));
    names = format.columns;
  }
  const std::vector<std::string> before = names;
  for (const auto& [old_name, new_name] : format.renamed) {
    const auto found = std::ranges::find(before, lower_case(old_name),
                                         [](const std::string& name) { return lower_case(trimmed(name)); });
    if (found == before.end() && format.renamed_may_be_absent) continue;
    if (found == before.end()) throw unknown_name("column", old_name, before);
    for (std::size_t c = 0; c < names.size(); ++c) {
      if (names[c] == before[c] && lower_case(names[c]) == lower_case(new_name)) names[c] = "_";
    }
    names[found - before.begin()] = new_name;
  }
  return column_names(names);
}

class layout_search {
 public:
  layout_search(row_source& table, const std::string& file, const reaction& process, const event_format& format,
                const optional_columns& wanted)
      : table_(table),
        format_(format),
        wanted_(wanted),
        names_(in_file(file, [&] { return names_after(format, table.names); })),
        result_{file, process, {}},
        others_(in_file(file, [&] { return other_columns(table, names_, wanted, result_); })) {}

  /// None for a table without rows.
  std::optional<event_layout> run() {
    const reaction& process = result_.process;
    if (format_.mass_constraint && process.mass_range)
      throw input_error("the channel has no fixed mass that its events could be constrained to");
    result_.mass_constraint = format_.mass_constraint;
    result_.own_weight = wanted_.weight ? table_.own_weight : 1;
    auto groups = in_file(result_.file, [&] { return named_groups(); });
    auto pairs = in_file(result_.file, [&] { return dalitz_columns(names_, process); });
    pairs.resize(groups.size() < process.size() && pairs.size() >= 2 && !process.mass_range ? 2 : 0);
    const bool is_named = groups.size() >= process.size() || !pairs.empty();
    const column_list free = is_named ? momentum_layout{groups, pairs}.columns() : free_columns(groups);
    raw_.emplace(table_.first_rows(free, chunk_size));
    if (raw_->size() == 0) return {};
    if (!pairs.empty()) {
      settle_dalitz(pairs);
    } else if (is_named) {
      drop_copies(groups);
      settle_named(groups);
    } else {
      settle_unnamed(free);
    }
    others_.settle_weights(format_);
    others_.settle_flavour();
    unused = column_list_text(names_, others_.unused());
    add_to_note();
    return result_;
  }

  /// What was settled, as a part of a sentence each.
  std::vector<std::string> findings;

  std::string unused;  ///< The columns that are.

  [[nodiscard]] std::string note_on_unused(const std::string& file) const {
    return unused_event_note(file, names_, others_.unused());
  }

  /// What the table calls its particles; empty if it does not.
  std::vector<std::string> labels;

 private:
  static constexpr std::array units{1.0, 1e-3};

  [[noreturn]] void refuse(const std::string& cause) const {
    throw error_at_row(result_.file, raw_->rows.front(), cause);
  }

  /// Throws if one of the first cells in these columns is no number, since that may be why nothing fits.
  void refuse_any_cell(const column_list& columns) const { table_.next(columns)(); }

  [[nodiscard]] layout_trials trials() const {
    return {*raw_, result_.process, format_.mass_constraint ? constrained_tolerance : parent_tolerance};
  }

  /// Of groups with the same numbers, as a branch and its alias have, the first will do.
  void drop_copies(std::vector<momentum_group>& groups) const {
    const auto is_same = [&](std::size_t a, std::size_t b) { return raw_->columns[a] == raw_->columns[b]; };
    for (std::size_t g = groups.size(); g-- > 0 && groups.size() > result_.process.size() && raw_->size() > 1;) {
      const auto is_its_copy = [&](const momentum_group& other) {
        return other.energy.has_value() == groups[g].energy.has_value() &&
               std::ranges::equal(other.momentum, groups[g].momentum, is_same);
      };
      if (std::ranges::any_of(std::span(groups).first(g), is_its_copy))
        groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(g));
    }
  }

  /// Those of the user's labels, in that order, or else all.
  [[nodiscard]] std::vector<momentum_group> named_groups() const {
    const auto& wanted = format_.particles;
    auto groups = names_.momentum_groups(wanted.empty() ? result_.process.size() : SIZE_MAX);
    limits::require(groups.size(), limits::momentum_groups, "groups of momentum columns");
    if (!wanted.empty() && wanted.size() != result_.process.size())
      throw input_error(fmt::format("--particles names {}, and {} has {}", wanted.size(), result_.process.text(),
                                    result_.process.size()));
    return wanted.empty() || groups.empty() ? groups : in_named_order(groups);
  }

  [[nodiscard]] std::vector<momentum_group> in_named_order(const std::vector<momentum_group>& groups) const {
    const auto called = [&](const std::string& name) {
      return std::ranges::find(groups, lower_case(name),
                               [](const momentum_group& group) { return lower_case(group.label); });
    };
    // K[1] is an element of arrays, and K alone the first. DecayTreeFitter has both the arrays pi and pi_0.
    const bool are_arrays =
        std::ranges::all_of(format_.particles,
                            [&](const std::string& label) { return called(label + "_0") != groups.end(); }) &&
        std::ranges::any_of(format_.particles, [&](const std::string& label) { return called(label) == groups.end(); });
    std::vector<momentum_group> chosen;
    for (const auto& label : format_.particles) {
      auto found = called(are_arrays ? label + "_0" : label);
      std::string element = label.ends_with(']') ? label : label + "[0]";  // NAME[2] is NAME_2
      std::erase(element, ']');
      std::ranges::replace(element, '[', '_');
      if (found == groups.end()) found = called(element);
      if (found == groups.end()) throw unknown_name("particle", label, labels_of(groups));
      if (std::ranges::count(chosen, found->label, &momentum_group::label) != 0)
        throw input_error("the particle '" + label + "' is named twice");
      chosen.push_back(*found);
    }
    return chosen;
  }

  static std::vector<std::string> labels_of(const std::vector<momentum_group>& groups) {
    std::vector<std::string> all(groups.size());
    std::ranges::transform(groups, all.begin(), &momentum_group::label);
    return all;
  }

  [[nodiscard]] column_list free_columns(const std::vector<momentum_group>& groups) const {
    column_list free;
    for (std::size_t c = 0; c < names_.size(); ++c) {
      const std::string& name = names_.folded(c);
      if (name != "_" && name != "weight" && name != "background" && name != "genpdf" && c != result_.sign)
        free.push_back(c);
    }
    if (groups.empty() && free.size() <= limits::unnamed_columns) return free;
    if (groups.empty() && names_[free.back()].empty())
      throw input_error(
          fmt::format("{}: it has {} columns without names, and the limit is {}; if each is an event, transpose it",
                      result_.file, free.size(), limits::unnamed_columns));
    throw input_error(
        fmt::format("{}: it names the momenta of {}, and {} needs columns such as K_px, K_py, K_pz for {} particles",
                    result_.file, groups.empty() ? "no particle" : joined(labels_of(groups), ", "),
                    result_.process.text(), result_.process.size()));
  }

  /// The one layout that fits best. None if nothing fits. `option` is what tells the choices apart.
  [[nodiscard]] std::optional<momentum_layout> only_choice(const std::vector<tried_layout>& fitting,
                                                           const char* option) const {
    std::vector<const tried_layout*> best;
    for (const tried_layout& each : fitting) {
      if (std::ranges::any_of(best, [&](const auto* other) { return other->beats(each); })) continue;
      std::erase_if(best, [&](const auto* other) { return each.beats(*other); });
      if (best.size() < 12 || each.in_order) best.push_back(&each);
    }
    if (best.empty()) return {};
    momentum_layout first = best[0]->layout;
    std::erase_if(best, [](const auto* each) { return !each->in_order; });
    if (best.empty() && has_lost_its_order()) return first;
    if (best.empty()) refuse_order(first);
    if (best.size() == 1) return best[0]->layout;
    std::vector<std::string> choices;
    for (const auto* each : std::span(best).first(std::min<std::size_t>(best.size(), 6)))
      choices.push_back(each->layout.text.empty() ? joined(labels_of(each->layout.particles), ",") : each->layout.text);
    refuse(fmt::format("the masses fit {}{}; choose with {}", joined(choices, " as well as "),
                       best.size() > choices.size() ? ", and more" : "", option));
  }

  [[noreturn]] void refuse_order(momentum_layout fitting) const {
    if (const auto pair = exchanged_labels(labels_of(fitting.particles), result_.process))
      std::swap(fitting.particles[pair->first], fitting.particles[pair->second]);
    std::vector<std::size_t> indices(fitting.particles.size());
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::sort(indices, {}, [&](std::size_t k) { return fitting.particles[k].first_column(); });
    std::vector<std::string> order;
    for (const std::size_t k : indices) order.emplace_back(result_.process.final_state[k].name);
    refuse(
        fmt::format("the particles are in the wrong order: the masses fit the order {}, and the model is {}; "
                    "--particles {} would fit, if equal masses are in the right order",
                    joined(order, " "), result_.process.text(), joined(labels_of(fitting.particles), ",")));
  }

  void settle_named(const std::vector<momentum_group>& groups) {
    const reaction& process = result_.process;
    others_.find_tracks(groups, *raw_);
    if (result_.tracks) sort_first_rows(groups);
    std::optional<momentum_layout> found;
    for (const double unit : units) {
      layout_trials tried = trials();
      if (!found) tried.add_choices(groups, unit);
      if (tried.gave_up())
        refuse(fmt::format("there are too many ways to choose among {} particles; name them with --particles",
                           groups.size()));
      if (!found) found = only_choice(tried.fitting, "--particles");
    }
    if (!found && groups.size() > process.size())
      refuse(fmt::format("no {} of the particles {} have the masses of {}", process.size(),
                         joined(labels_of(groups), ", "), process.text()));
    // Where nothing fits, the checks of the events say why.
    result_.momenta = found.value_or(momentum_layout{groups, {}, likely_unit(groups[0])});
    others_.find_tracks(result_.momenta.particles, *raw_);
    if (found && !result_.tracks && has_lost_its_order()) order_by_labels(result_.momenta.particles);
    labels = labels_of(result_.momenta.particles);
    if (labels != labels_of(groups)) findings.push_back("with the particles " + joined(labels, ", "));
    if (found && !result_.tracks) check_labels(labels);
    for (auto& label : labels) label = lower_case(label);
  }

  [[nodiscard]] bool has_lost_its_order() const { return table_.may_be_sorted && format_.particles.empty(); }

  /// Labels that tell no charge, and are not just numbered or lettered, leave a particle and its antiparticle open.
  void order_by_labels(std::vector<momentum_group>& chosen) const {
    const auto& all = result_.process.final_state;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (const auto pair = exchanged_labels(labels_of(chosen), result_.process))
        std::swap(chosen[pair->first], chosen[pair->second]);
    }
    const std::vector<int> agreement = charge_agreements(labels_of(chosen), result_.process);
    for (std::size_t a = 0; a < all.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const name_words one(chosen[a].label);
        if (all[a].antiparticle == all[b].name && agreement[a] == 0 && agreement[b] == 0 &&
            chosen[a].label.size() > 1 && one.all() != name_words(chosen[b].label).all())
          refuse(
              fmt::format("its columns are in alphabetical order, which does not tell which of {} and {} is {}; name "
                          "them with --particles",
                          chosen[b].label, chosen[a].label, all[b].name));
      }
    }
  }

  void sort_first_rows(const std::vector<momentum_group>& groups) {
    column_list columns = momentum_layout{groups}.columns();
    std::ranges::copy(result_.tracks.value().columns(), std::back_inserter(columns));
    raw_ = table_.first_rows(columns, chunk_size);
    static_cast<void>(result_.tracks.value().sort(*raw_));
  }

  /// `names` are what the table calls the chosen particles, or one of their columns.
  void check_labels(const std::vector<std::string>& names) {
    // Off a Dalitz plot, a decay and its conjugate differ by a mirror image.
    const reaction& process = result_.process;
    result_.has_conjugate_labels = !result_.sign && is_of_the_conjugate(charge_agreements(names, process), process);
    if (result_.has_conjugate_labels && !process.is_dalitz_plot())
      findings.push_back(
          fmt::format("as {}, although its labels are those of the conjugate decay (see --conjugate)", process.text()));
    const auto pair = exchanged_labels(names, result_.process);
    if (!pair || !format_.particles.empty()) return;
    const auto chosen = labels_of(result_.momenta.particles);
    auto other = chosen;
    std::swap(other[pair->first], other[pair->second]);
    refuse(fmt::format(
        "the particles {} seem to be in the wrong order for {}; choose with --particles {} or --particles {}",
        joined(names, ", "), result_.process.text(), joined(other, ","), joined(chosen, ",")));
  }

  [[nodiscard]] double likely_unit(const momentum_group& group) const {
    const auto is_large = [&](double x) { return std::abs(x) > 20 * result_.process.parent.mass; };
    return 2 * std::ranges::count_if(raw_->columns[group.momentum[0]], is_large) > std::ssize(raw_->rows) ? 1e-3 : 1;
  }

  /// A column called m13 may hold the square.
  void settle_dalitz(const std::vector<dalitz_column>& pairs) {
    auto squares = pairs;
    for (auto& each : squares) each.variable.squared = true;
    layout_trials tried = trials();
    for (const double unit : std::span(units).first(pairs[0].variable.plot ? 0 : units.size())) {
      tried.add({{}, pairs, unit});
      tried.add({{}, squares, unit});
    }
    result_.momenta = tried.fitting.empty() ? momentum_layout{{}, pairs}
                                            : std::ranges::max(tried.fitting, {}, &tried_layout::share).layout;
    const auto shown = [&](const dalitz_column& each) { return names_[each.column] + " as " + each.variable.name(); };
    findings.push_back("with " + shown(result_.momenta.dalitz[0]) + " and " + shown(result_.momenta.dalitz[1]));
  }

  void settle_unnamed(column_list free) {
    std::erase_if(free, [&](std::size_t c) {
      return std::ranges::all_of(raw_->columns[c], [](double x) { return std::isnan(x); });
    });
    const unnamed_layouts layouts(*raw_, free, result_.process.size());
    std::optional<momentum_layout> found;
    for (std::size_t attempt = 0; !found && attempt < 3 * units.size(); ++attempt) {
      layout_trials tried = trials();
      const double unit = units[attempt % units.size()];
      const std::size_t kind = attempt / units.size();
      if (kind == 0) layouts.try_with_energies(tried, unit);
      if (kind == 1) layouts.try_without_energies(tried, unit);
      if (kind == 2) layouts.try_dalitz(tried, unit, result_.process);
      found = only_choice(as_the_user_ordered(std::move(tried.fitting)), "--columns");
    }
    if (!found) {
      refuse_any_cell(free);
      refuse(
          fmt::format("no header names the momenta, and no order of its {} columns has the masses of {}, in GeV or "
                      "MeV; name them with --columns",
                      names_.size(), result_.process.text()));
    }
    result_.momenta = *found;
    findings.push_back("as " + found->text);
    std::vector<std::string> names;
    for (const momentum_group& group : found->particles) names.push_back(names_[group.first_column()]);
    others_.find_tracks(found->particles, *raw_);
    if (!names.empty() && !result_.tracks) check_labels(names);
    for (const std::size_t c : free) {
      if (std::ranges::count(result_.meaningful_columns(), c) == 0) settle_extra(c);
    }
  }

  /// Unnamed particles have their numbers as labels. Masses leave the order of equal ones to the user.
  [[nodiscard]] std::vector<tried_layout> as_the_user_ordered(std::vector<tried_layout> fitting) const {
    for (tried_layout& each : fitting) {
      if (format_.particles.empty() || each.layout.particles.empty()) continue;
      const auto ordered = in_file(result_.file, [&] { return in_named_order(each.layout.particles); });
      each.in_order = true;
      for (std::size_t k = 0; k < ordered.size(); ++k) {
        const std::size_t fitted = std::ranges::find(each.layout.particles, ordered[k].label, &momentum_group::label) -
                                   each.layout.particles.begin();
        each.in_order =
            each.in_order && result_.process.final_state[fitted].mass == result_.process.final_state[k].mass;
      }
      if (each.in_order) each.layout.particles = ordered;
    }
    return fitting;
  }

  /// A column beside momenta that have no telling names. Its own name tells nothing either, unless another one does.
  void settle_extra(std::size_t c) {
    const auto& values = raw_->columns[c];
    const bool is_sign = table_.particle_lines.empty() && std::ranges::count(values, -1) > 0 &&
                         std::ranges::all_of(values, [](double x) { return std::abs(x) == 1; });
    const bool has_a_name = !names_[c].empty() && (result_.weight || result_.background || result_.sign);
    if (has_a_name || (is_index(values) && values.size() > 1) || (!wanted_.weight && !is_sign)) return;
    const std::string fault = fmt::format(
        "beside {}, column {} could be a weight, the background, a charge or none of them; name all {} columns with "
        "--columns, and write _ for one that is not needed",
        result_.momenta.text, c + 1, names_.size());
    if (is_sign) refuse(fault);
    others_.ignore_while_constant(c, fault);
  }

  void add_to_note() {
    const reaction& process = result_.process;
    if (!table_.particle_lines.empty())
      findings.emplace_back(result_.weight ? "one particle a line, with weights" : "one particle a line");
    if (result_.momenta.unit != 1) findings.emplace_back("in MeV");
    if (result_.momenta.lacks_an_energy()) findings.emplace_back("with energies from the masses");
    if (result_.tracks)
      findings.push_back("with its tracks sorted by " + column_list_text(names_, result_.tracks->columns()));
    if (result_.generator_density &&
        !is_constant(table_.first_rows({*result_.generator_density}, block_size).columns[*result_.generator_density]))
      findings.push_back("with the weights of Monte Carlo divided by " + names_[*result_.generator_density]);
    if (result_.own_weight != 1) findings.push_back(fmt::format("with its tree's weight {}", result_.own_weight));
    if (result_.flag_sign != 0) findings.push_back("with the flavour of " + names_[result_.sign.value()]);
    if (result_.sign && result_.flag_sign == 0)
      findings.push_back(fmt::format("with the events of {} {} conjugated",
                                     own_sign(process.parent) > 0 ? "negative" : "positive", names_[*result_.sign]));
    if (result_.mass_constraint && result_.momenta.dalitz.empty())
      findings.push_back(fmt::format("constrained to the mass of {}", process.parent.name));
  }

  row_source& table_;
  const event_format& format_;
  optional_columns wanted_;
  column_names names_;
  event_layout result_;
  other_columns others_;
  std::optional<raw_rows> raw_;
};

}  // namespace amp::detail
