// The members of a ZIP archive, such as NumPy's .npz, as streams.
#pragma once

#include <array>
#include <cstddef>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <amp/events/gzip_stream.hpp>

namespace amp::detail {

inline constexpr std::string_view zip_magic = "PK\3\4";

struct zip_member {
  std::string name;
  std::size_t bytes;
  bool is_stored;
  uLong checksum;
  unz64_file_pos position;
};

class zip_reader {
 public:
  explicit zip_reader(std::string file) : file_(std::move(file)), handle_(unzOpen64(file_.c_str()), unzClose) {
    require(handle_ != nullptr);
  }

  [[nodiscard]] std::vector<zip_member> members() const {
    std::vector<zip_member> all;
    for (int status = unzGoToFirstFile(handle()); status != UNZ_END_OF_LIST_OF_FILE;
         status = unzGoToNextFile(handle())) {
      std::array<char, 1024> name{};
      unz_file_info64 info{};
      unz64_file_pos position{};
      require(status == UNZ_OK && unzGetFilePos64(handle(), &position) == UNZ_OK &&
              unzGetCurrentFileInfo64(handle(), &info, name.data(), name.size() - 1, nullptr, 0, nullptr, 0) == UNZ_OK);
      all.push_back({name.data(), info.uncompressed_size, info.compression_method == 0, info.crc, position});
      limits::require(all.size(), limits::zip_members, "arrays in " + file_);
    }
    return all;
  }

  [[nodiscard]] unzFile handle() const { return handle_.get(); }

  void require(bool holds) const {
    if (!holds) throw input_error(file_ + ": the archive is cut short or damaged");
  }

 private:
  std::string file_;
  std::unique_ptr<void, int (*)(unzFile)> handle_;
};

/// Its checksum is tested with its last bytes. One that is not compressed is read directly, since minizip would copy it
/// byte by byte.
class member_stream final : public unpacked_stream {
 public:
  member_stream(const std::string& file, const zip_member& member)
      : archive_(file), left_(member.bytes), checksum_(member.checksum) {
    archive_.require(unzGoToFilePos64(archive_.handle(), &member.position) == UNZ_OK &&
                     unzOpenCurrentFile(archive_.handle()) == UNZ_OK);
    if (!member.is_stored) return;
    stored_.open(file, std::ios::binary);
    stored_.seekg(static_cast<std::streamoff>(unzGetCurrentFileZStreamPos64(archive_.handle())));
  }

 private:
  std::size_t fill(char* bytes, std::size_t most) override {
    if (left_ == 0) return 0;
    const auto wanted = static_cast<int>(std::min(most, left_));
    const auto count =
        stored_.is_open() ? stored_.read(bytes, wanted).gcount() : unzReadCurrentFile(archive_.handle(), bytes, wanted);
    archive_.require(count > 0);
    left_ -= count;
    found_ = crc32_z(found_, reinterpret_cast<const Bytef*>(bytes), count);
    archive_.require(left_ > 0 || found_ == checksum_);
    return count;
  }

  zip_reader archive_;
  std::ifstream stored_;
  std::size_t left_;
  uLong checksum_;
  uLong found_ = 0;
};

/// Its members are stored uncompressed, as by numpy.savez.
class zip_writer {
 public:
  /// `name` is for messages.
  zip_writer(const std::string& path, std::string name)
      : name_(std::move(name)),
        handle_(zipOpen64(path.c_str(), APPEND_STATUS_CREATE), [](zipFile open) { return zipClose(open, nullptr); }) {
    require(handle_ != nullptr);
  }

  void begin(const std::string& member) {
    zip_fileinfo info{};
    require(zipOpenNewFileInZip64(handle_.get(), member.c_str(), &info, nullptr, 0, nullptr, 0, nullptr, 0, 0, 1) ==
            ZIP_OK);
  }

  void write(std::string_view bytes) {
    require(zipWriteInFileInZip(handle_.get(), bytes.data(), bytes.size()) == ZIP_OK);
  }
  void end() { require(zipCloseFileInZip(handle_.get()) == ZIP_OK); }
  void close() { require(zipClose(handle_.release(), nullptr) == ZIP_OK); }

 private:
  void require(bool holds) const {
    if (!holds) throw input_error("cannot write " + name_);
  }

  std::string name_;
  std::unique_ptr<void, int (*)(zipFile)> handle_;
};

}  // namespace amp::detail
