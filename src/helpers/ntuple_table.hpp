// An RNTuple as a table. The members of a record are called RECORD.MEMBER. ROOT reads them from version 6.36 on.
#pragma once

#include <RVersion.h>

#include "table_server.hpp"

#if ROOT_VERSION_CODE >= ROOT_VERSION(6, 36, 0)
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <ROOT/RNTuple.hxx>
#include <ROOT/RNTupleReader.hxx>
#include <ROOT/RNTupleSerialize.hxx>
#include <ROOT/RNTupleZip.hxx>
#include <TFile.h>

namespace amp::helpers {

class ntuple_table final : public table {
 public:
  ntuple_table(TFile& file, const std::string& name) {
    const auto* anchor = file.Get<ROOT::RNTuple>(name.c_str());
    if (anchor == nullptr) throw fault("the RNTuple '" + name + "' is damaged");
    if (count_in_footer(file, *anchor) == 0) throw no_table("there are no events");
    ROOT::RNTupleReadOptions options;  // reading ahead would keep two more clusters in memory
    options.SetClusterCache(ROOT::RNTupleReadOptions::EClusterCache::kOff);
    reader_ = ROOT::RNTupleReader::Open(*anchor, options);
    size = static_cast<std::int64_t>(reader_->GetNEntries());
    for (const auto& each : reader_->GetDescriptor().GetTopLevelFields()) add(each, each.GetFieldName(), {});
  }
  ntuple_table(const ntuple_table&) = delete;
  ntuple_table& operator=(const ntuple_table&) = delete;
  ~ntuple_table() override { fields.clear(); }  // their views before the reader

 private:
  /// ROOT's reader refuses the empty cluster that uproot writes for an empty table. None with a ROOT whose inner
  /// interfaces may differ.
  static std::optional<std::uint64_t> count_in_footer([[maybe_unused]] TFile& file,
                                                      [[maybe_unused]] const ROOT::RNTuple& anchor) {
#if ROOT_VERSION_CODE < ROOT_VERSION(6, 39, 0)
    using namespace ROOT::Internal;
    const auto unpacked = [&](std::uint64_t place, std::uint64_t bytes, std::uint64_t length) {
      std::vector<char> packed(bytes);
      if (file.ReadBuffer(packed.data(), static_cast<Long64_t>(place), static_cast<int>(bytes)))
        throw fault("it is cut short");
      std::vector<char> whole(length);
      RNTupleDecompressor::Unzip(packed.data(), bytes, length, whole.data());
      return whole;
    };
    RNTupleDescriptorBuilder builder;
    const auto header = unpacked(anchor.GetSeekHeader(), anchor.GetNBytesHeader(), anchor.GetLenHeader());
    RNTupleSerializer::DeserializeHeader(header.data(), header.size(), builder).ThrowOnError();
    const auto footer = unpacked(anchor.GetSeekFooter(), anchor.GetNBytesFooter(), anchor.GetLenFooter());
    RNTupleSerializer::DeserializeFooter(footer.data(), footer.size(), builder).ThrowOnError();
    return builder.GetDescriptor().GetNEntries();
#else
    return {};
#endif
  }

  /// The collection or the array of fixed size that a field lies in, if any.
  struct container {
    const ROOT::RFieldDescriptor* field = nullptr;
    bool is_optional = false;
  };

  void add(const ROOT::RFieldDescriptor& source, const std::string& name, container in) {
    const std::string& type = source.GetTypeName();
    if (type == "std::string" && in.field == nullptr) {
      fields.push_back({.name = name, .text = [this, id = source.GetId()](std::int64_t entry) {
                          return reader_->GetView<std::string>(id)(entry);
                        }});
      return;
    }
    const auto add_if = [&](auto number) { return add_numbers<decltype(number)>(source, name, in); };
    if (add_if(double{}) || add_if(float{}) || add_if(bool{}) || add_if(std::int8_t{}) || add_if(std::uint8_t{}) ||
        add_if(std::int16_t{}) || add_if(std::uint16_t{}) || add_if(std::int32_t{}) || add_if(std::uint32_t{}) ||
        add_if(std::int64_t{}) || add_if(std::uint64_t{}))
      return;
    const bool contains = source.GetStructure() == ROOT::ENTupleStructure::kCollection || source.GetNRepetitions() > 0;
    if (contains && in.field != nullptr) return fields.push_back({name});
    if (contains) in = {&source, type.starts_with("std::optional") || type.starts_with("std::unique_ptr")};
    for (const auto& each : reader_->GetDescriptor().GetFieldIterable(source))
      add(each, contains || each.GetFieldName().starts_with(':') ? name : name + '.' + each.GetFieldName(), in);
  }

  /// False if the field is of another type. Views are made when they are first needed, since each costs memory.
  template <class Number>
  bool add_numbers(const ROOT::RFieldDescriptor& source, const std::string& name, container in) {
    if (source.GetTypeName() != ROOT::RField<Number>::TypeName()) return false;
    std::shared_ptr<ROOT::RNTupleDirectAccessView<Number>> view;
    std::shared_ptr<ROOT::RNTupleCollectionView> ranges;
    const auto read = [this, id = source.GetId(), in, view, ranges](entry_list entries, field_values& found) mutable {
      const std::uint64_t repetitions = in.field != nullptr ? in.field->GetNRepetitions() : 1;
      // NOLINTNEXTLINE(modernize-make-shared): such a view must not be moved
      if (!view) view.reset(new ROOT::RNTupleDirectAccessView<Number>(reader_->GetDirectAccessView<Number>(id)));
      if (!ranges && repetitions == 0)
        ranges = std::make_shared<ROOT::RNTupleCollectionView>(reader_->GetCollectionView(in.field->GetId()));
      for (std::size_t r = 0; r < entries.size(); ++r) {
        for (std::uint64_t k = 0; k < repetitions; ++k)
          found.values.push_back(static_cast<double>((*view)(entries[r] * repetitions + k)));
        if (in.field == nullptr) continue;
        if (ranges) {
          for (const auto index : ranges->GetCollectionRange(entries[r]))
            found.values.push_back(static_cast<double>((*view)(index)));
        }
        in.is_optional ? found.values.resize(r + 1, NAN) : found.ends.push_back(found.values.size());
      }
    };
    fields.push_back({name, read, in.field != nullptr && !in.is_optional});
    return true;
  }

  std::unique_ptr<ROOT::RNTupleReader> reader_;
};

}  // namespace amp::helpers
#else
namespace amp::helpers {

struct ntuple_table final : table {
  ntuple_table(TFile& /*file*/, const std::string& name) {
    throw fault("'" + name + "' is an RNTuple, which needs ROOT 6.36 or later; this is " ROOT_RELEASE);
  }
};

}  // namespace amp::helpers
#endif
