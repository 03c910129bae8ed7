#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/with_code.hpp>

namespace amp {

struct event_format;
struct reaction;

namespace detail {

class row_source;
struct held_tables;

/// Those that pass all these conditions, which may use a column's own name, or the one that the user gives it.
AMP_INLINE std::unique_ptr<row_source> rows_passing(std::unique_ptr<row_source> rows,
                                                    const std::vector<std::string>& cuts, const std::string& file,
                                                    const reaction& process, const event_format& format);

struct for_cuts {
  static constexpr auto function = rows_passing;
};

}  // namespace detail

/// What the masses cannot settle about a file or a table of events. docs/event-files.md has the forms that need none
/// of it.
struct event_format {
  /// The labels of the momentum columns, in the channel's order. By default they are taken in their order of
  /// appearance.
  std::vector<std::string> particles = {};
  /// A name for each column, in place of any header. "_" is for one that is not needed.
  std::vector<std::string> columns = {};
  /// New names for some columns, such as {"sw_sig", "weight"}. A column that had the new name is dropped.
  std::map<std::string, std::string> renamed = {};
  bool renamed_may_be_absent = false;
  std::string tree = {};  ///< Of a ROOT file; by default its only one.
  /// Of columns and invariants: "chi2 < 9 && m23 > 0.6".
  detail::with_code<std::string, detail::for_cuts> cut = {};
  /// Scales each event's momenta onto the parent's mass: see physics/mass_constraint.hpp.
  bool mass_constraint = false;
  bool drop_bad_events = false;  ///< Those that fail the checks of their masses or charges are no error.
  bool allow_repeats = false;    ///< For a deliberate bootstrap.
  /// For Monte Carlo that was generated flat in a square Dalitz plot: its pair, as "12". amp applies the Jacobian.
  std::string flat_in_square = {};
  std::vector<std::string> header_names = {};  ///< Set by amp: a table's header is the line that has one of them.
  /// Set by amp: tables in memory that take the place of the files of their names.
  std::shared_ptr<const detail::held_tables> held = {};
};

}  // namespace amp
