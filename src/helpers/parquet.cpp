// amp-parquet: reads and writes Parquet files for amp, a page at a time. The members of a struct are called
// STRUCT.MEMBER, and a null is NaN.
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <arrow/io/file.h>
#include <parquet/api/reader.h>
#include <parquet/api/writer.h>

#include "table_server.hpp"

namespace {

using namespace amp::helpers;

/// Goes through the rows of one leaf column, and starts again for an earlier one.
template <class Type>
class leaf_cursor {
 public:
  using value_type = typename Type::c_type;  // NOLINT(readability-redundant-typename): older compilers need it

  leaf_cursor(parquet::ParquetFileReader& file, int column)
      : file_(&file), column_(column), form_(file.metadata()->schema()->Column(column)) {}

  /// Calls use(value) for each value of this row, with a null pointer for a null.
  void visit(std::int64_t row, const std::invocable<const value_type*> auto& use) {
    if (row < next_row_ || row >= group_end_) open_group_of(row);
    for (; next_row_ <= row; ++next_row_) {
      if (!has_level()) throw fault(next_row_, "the file is damaged: a column ends early");
      do {  // NOLINT(cppcoreguidelines-avoid-do-while)
        const bool is_there =
            form_->max_definition_level() == 0 || definitions_[level_] == form_->max_definition_level();
        const auto* value = is_there ? &(*values_)[value_++] : nullptr;
        if (next_row_ == row) use(value);
        ++level_;
      } while (form_->max_repetition_level() > 0 && has_level() && repetitions_[level_] > 0);
    }
  }

  /// The values of `count` rows from this one on, if they are at hand and none is null or repeated.
  const value_type* run_from(std::int64_t row, std::int64_t& count) {
    if (row != next_row_ || row >= group_end_ || form_->max_repetition_level() > 0 || !has_level() || has_nulls_)
      return nullptr;
    count = std::min(count, levels_ - level_);
    next_row_ += count;
    level_ += count;
    return &(*values_)[std::exchange(value_, value_ + count)];
  }

 private:
  static constexpr std::int64_t batch = 2048;

  void open_group_of(std::int64_t row) {
    int group = 0;
    for (next_row_ = group_end_ = 0;; next_row_ = group_end_, ++group) {
      group_end_ += file_->metadata()->RowGroup(group)->num_rows();
      if (row < group_end_) break;
    }
    reader_ = std::static_pointer_cast<parquet::TypedColumnReader<Type>>(file_->RowGroup(group)->Column(column_));
    level_ = levels_ = 0;
    definitions_.resize(batch);
    repetitions_.resize(batch);
    values_ = std::make_shared<std::array<value_type, batch>>();
  }

  bool has_level() {
    if (level_ < levels_) return true;
    std::int64_t found = 0;
    levels_ = reader_->ReadBatch(batch, definitions_.data(), repetitions_.data(), values_->data(), &found);
    has_nulls_ = found < levels_;
    level_ = value_ = 0;
    return levels_ > 0;
  }

  parquet::ParquetFileReader* file_;
  int column_;
  const parquet::ColumnDescriptor* form_;
  std::shared_ptr<parquet::TypedColumnReader<Type>> reader_;
  std::int64_t next_row_ = 0;
  std::int64_t group_end_ = 0;
  std::vector<std::int16_t> definitions_;
  std::vector<std::int16_t> repetitions_;
  std::shared_ptr<std::array<value_type, batch>> values_;
  std::int64_t levels_ = 0;
  std::int64_t level_ = 0;
  std::int64_t value_ = 0;
  bool has_nulls_ = false;
};

class parquet_table final : public table {
 public:
  explicit parquet_table(const std::string& path) {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    file_ = parquet::ParquetFileReader::OpenFile(path, false, properties);
    size = file_->metadata()->num_rows();
    for (int c = 0; c < file_->metadata()->num_columns(); ++c) fields.push_back(field_of(c));
  }
  parquet_table(const parquet_table&) = delete;
  parquet_table& operator=(const parquet_table&) = delete;
  ~parquet_table() override { fields.clear(); }  // their readers before the file

 private:
  /// Without the two levels that a list adds to the path.
  static std::string name_of(const parquet::ColumnDescriptor& form) {
    std::string name;
    for (const auto* node = form.schema_node().get(); node->parent() != nullptr; node = node->parent()) {
      const bool is_of_a_list = node->parent()->logical_type()->is_list() ||
                                (node->parent()->is_repeated() && node->parent()->parent() != nullptr &&
                                 node->parent()->parent()->logical_type()->is_list());
      if (!is_of_a_list) name.insert(0, node->name() + (name.empty() ? "" : "."));
    }
    return name;
  }

  field field_of(int c) {
    const parquet::ColumnDescriptor& form = *file_->metadata()->schema()->Column(c);
    field named{name_of(form), {}, form.max_repetition_level() > 0};
    if (form.logical_type()->is_decimal()) return named;
    switch (form.physical_type()) {
      case parquet::Type::DOUBLE:
        return with_numbers<parquet::DoubleType>(named, c);
      case parquet::Type::FLOAT:
        return with_numbers<parquet::FloatType>(named, c);
      case parquet::Type::INT64:
        return with_numbers<parquet::Int64Type>(named, c);
      case parquet::Type::INT32:
        return with_numbers<parquet::Int32Type>(named, c);
      case parquet::Type::BOOLEAN:
        return with_numbers<parquet::BooleanType>(named, c);
      case parquet::Type::BYTE_ARRAY:
        named.text = [cursor = leaf_cursor<parquet::ByteArrayType>(*file_, c)](std::int64_t row) mutable {
          std::string text;
          cursor.visit(row, [&](const parquet::ByteArray* value) {
            if (value != nullptr) text = parquet::ByteArrayToString(*value);
          });
          return text;
        };
        return named;
      default:
        return named;
    }
  }

  template <class Type>
  field with_numbers(field named, int c) {
    const auto& type = *file_->metadata()->schema()->Column(c)->logical_type();
    // Unsigned numbers are stored in the signed type.
    const double wrap = type.is_int() && !dynamic_cast<const parquet::IntLogicalType&>(type).is_signed()
                            ? std::ldexp(1, 8 * sizeof(typename Type::c_type))
                            : 0;
    named.read = [cursor = leaf_cursor<Type>(*file_, c), is_array = named.is_array, wrap](entry_list rows,
                                                                                          field_values& found) mutable {
      const bool are_consecutive = !rows.empty() && rows.back() - rows.front() + 1 == std::ssize(rows);
      for (std::int64_t r = 0, count = 1; r < std::ssize(rows); r += count) {
        count = are_consecutive ? std::ssize(rows) - r : 1;
        if (const auto* run = wrap == 0 ? cursor.run_from(rows[r], count) : nullptr) {
          found.values.insert(found.values.end(), run, run + count);
          continue;
        }
        count = 1;
        cursor.visit(rows[r], [&](const auto* value) {
          const double number = value != nullptr ? static_cast<double>(*value) : NAN;
          found.values.push_back(number < 0 ? number + wrap : number);
        });
        if (is_array) found.ends.push_back(found.values.size());
      }
    };
    return named;
  }

  std::unique_ptr<parquet::ParquetFileReader> file_;
};

void open_table(const std::string& path, const std::string& /*table_name*/, const std::function<void(table&)>& use) {
  parquet_table columns(path);
  use(columns);
}

void write_file(const std::string& path, const std::vector<std::string>& names, const row_feed& next) {
  constexpr std::size_t rows_a_group = 1U << 17U;
  parquet::schema::NodeVector columns;
  for (const std::string& name : names) columns.push_back(parquet::schema::Double(name, parquet::Repetition::REQUIRED));
  const auto schema = std::static_pointer_cast<parquet::schema::GroupNode>(
      parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, columns));
  PARQUET_ASSIGN_OR_THROW(const auto stream, arrow::io::FileOutputStream::Open(path));
  const auto file = parquet::ParquetFileWriter::Open(
      stream, schema, parquet::WriterProperties::Builder().disable_dictionary()->enable_page_checksum()->build());
  for (std::vector<double> rows = next(); !rows.empty();) {
    std::vector<std::vector<double>> group(names.size());
    for (; !rows.empty() && group[0].size() < rows_a_group; rows = next()) {
      for (std::size_t k = 0; k < rows.size(); ++k) group[k % names.size()].push_back(rows[k]);
    }
    parquet::RowGroupWriter* writer = file->AppendRowGroup();
    for (const std::vector<double>& values : group) {
      dynamic_cast<parquet::DoubleWriter&>(*writer->NextColumn())
          .WriteBatch(std::ssize(values), nullptr, nullptr, values.data());
    }
  }
  file->Close();
  PARQUET_THROW_NOT_OK(stream->Close());
}

}  // namespace

int main(int argc, char** argv) { return run({"Parquet", open_table, write_file}, {argv + 1, argv + argc}); }
