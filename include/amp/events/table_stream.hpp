// The events of some tables, one table after another.
#pragma once

#include <cstddef>
#include <functional>
#include <istream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <amp/events/gzip_stream.hpp>
#include <amp/events/layout_search.hpp>
#include <amp/events/npy_rows.hpp>
#include <amp/events/square_monte_carlo.hpp>
#include <amp/events/text_rows.hpp>

namespace amp::detail {

/// Text or a NumPy array, perhaps gzipped, by its first byte. `reopen` gives the same bytes again; a pipe has none.
inline std::unique_ptr<row_source> rows_of(std::unique_ptr<std::istream> stream, const std::string& name,
                                           const reaction& process, const event_format& format,
                                           stream_opener reopen = {}) {
  if (stream->peek() == gzip_first_byte) {
    stream = std::make_unique<gzip_stream>(std::move(stream), name);
    if (reopen) reopen = [packed = reopen, name] { return std::make_unique<gzip_stream>(packed(), name); };
  }
  if (stream->peek() == static_cast<unsigned char>(npy_magic[0]))
    return std::make_unique<npy_rows>(std::move(stream), std::move(reopen), name, process, format);
  return std::make_unique<text_rows>(std::move(stream), name, process, format);
}

inline std::unique_ptr<row_source> with_cuts(std::unique_ptr<row_source> rows, const std::vector<std::string>& cuts,
                                             const std::string& file, const reaction& process,
                                             const event_format& format) {
  if (cuts.empty()) return rows;
  return format.cut.code()(std::move(rows), cuts, file, process, format);
}

class table_stream {
 public:
  using opener = std::function<std::unique_ptr<row_source>(std::size_t table)>;

  /// `names` has one for each table.
  static event_stream of(std::vector<std::string> names, opener open, const reaction& process,
                         const event_format& format, const optional_columns& wanted) {
    const auto all = std::make_shared<table_stream>(std::move(names), std::move(open), process, format, wanted);
    all->advance();
    if (!all->current_ && !all->first_fault_.empty()) throw input_error(all->first_fault_);
    if (!all->current_)
      throw input_error(all->names_[0] +
                        (format.cut.empty() ? ": there are no events" : ": no event passes the cut " + format.cut));
    all->first_ = all->current_;
    event_stream stream{
        .has = all->first_->has(),
        .next = [all] { return all->next(); },
        .labels = all->first_->labels,
        .keep_to = [all](event_share share) { all->share_ = share; },
        .drops_bad_events = format.drop_bad_events,
        .region = all->first_->layout.region(all->first_->rows->cut_columns),
        .cut = format.cut,
        .has_conjugate_labels = all->first_->layout.has_conjugate_labels && !all->first_->layout.tells_flavours(),
        .square_pair = format.flat_in_square.empty() ? all->first_->layout.square_pair() : format.flat_in_square};
    if (format.flat_in_square.empty() || !wanted.generator_density) return stream;
    return with_square_density(std::move(stream), square_plot::named(format.flat_in_square, process));
  }

  table_stream(std::vector<std::string> names, opener open, reaction process, event_format format,
               optional_columns wanted)
      : names_(std::move(names)),
        open_(std::move(open)),
        process_(std::move(process)),
        format_(std::move(format)),
        wanted_(std::move(wanted)) {}

 private:
  struct open_table {
    std::unique_ptr<row_source> rows;
    event_layout layout;
    column_list columns;
    std::vector<std::string> labels;
    std::string findings;
    std::string unused;

    [[nodiscard]] optional_columns has() const {
      return {layout.weight || layout.own_weight != 1, layout.background.has_value(),
              layout.generator_density.has_value(), mapped(layout.named, &named_index::name)};
    }
  };

  /// To the next table that has rows.
  void advance() {
    for (current_ = nullptr; !current_ && opened_ < names_.size(); ++opened_) {
      auto rows = open_or_pass_over();
      if (!rows) continue;
      event_format format = format_;
      // Names for one particle's line were used as the lines were joined.
      if (!rows->particle_lines.empty() && format.columns.size() < 3 * process_.size()) format.columns.clear();
      layout_search search(*rows, names_[opened_], process_, format, wanted_);
      auto layout = search.run();
      if (!layout) continue;
      if (const auto* cut = dynamic_cast<const cut_rows*>(rows.get())) layout->cuts = cut->later;
      current_ = std::make_shared<open_table>(open_table{std::move(rows), *layout, layout->columns(), search.labels,
                                                         joined(search.findings, ", "), search.unused});
      if (first_) require_alike(*first_, *current_);
      if (!search.findings.empty() && !(first_ && first_->findings == current_->findings))
        notes_.push_back(names_[opened_] + " is read " + current_->findings);
      if (!search.unused.empty() && !(first_ && first_->unused == search.unused))
        notes_.push_back(search.note_on_unused(names_[opened_]));
    }
  }

  /// Null for one of several files that holds nothing.
  std::unique_ptr<row_source> open_or_pass_over() {
    try {
      return open_(opened_);
    } catch (const empty_file& fault) {
      if (first_fault_.empty()) first_fault_ = fault.what();
      notes_.push_back(passed_over_note(fault));
      return nullptr;
    }
  }

  static void require_alike(const open_table& first, const open_table& other) {
    check_order(first.layout.file, first.labels, other.layout.file, other.labels);
    const auto require = [&](std::optional<std::size_t> event_layout::* column, const char* name) {
      if ((first.layout.*column).has_value() == (other.layout.*column).has_value()) return;
      throw input_error(fmt::format("only one of {} and {} has the column '{}', and they are one sample",
                                    first.layout.file, other.layout.file, name));
    };
    require(&event_layout::weight, "weight");
    require(&event_layout::background, "background");
    require(&event_layout::generator_density, "genPdf");
    if (first.has().named != other.has().named)
      throw input_error(fmt::format("{} and {} differ in their columns, and they are one sample", first.layout.file,
                                    other.layout.file));
    if (!first.layout.tells_flavours() || !other.layout.tells_flavours()) require(&event_layout::sign, "charge");
  }

  chunk_filler next() {
    for (; current_; advance()) {
      // The shares take turns at the tables' first chunks, so that many small files are spread evenly too.
      current_->rows->share = {(share_.index + opened_ - 1) % share_.count, share_.count};
      if (row_decoder decode = current_->rows->next(current_->columns)) {
        return [table = current_, decode = std::move(decode), notes = std::exchange(notes_, {})](event_chunk& chunk) {
          table->layout.fill(decode(), chunk);
          chunk.notes = notes;
        };
      }
    }
    if (notes_.empty()) return {};
    return [notes = std::exchange(notes_, {})](event_chunk& chunk) {
      chunk.resize(0, 0);
      chunk.notes = notes;
    };
  }

  std::vector<std::string> names_;
  opener open_;
  reaction process_;
  event_format format_;
  optional_columns wanted_;
  event_share share_;
  std::size_t opened_ = 0;
  std::shared_ptr<open_table> first_;
  std::shared_ptr<open_table> current_;
  std::vector<std::string> notes_;
  std::string first_fault_;  // of a file that was passed over
};

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/events/row_cut.ipp>
#endif
