#include "localdr/model_file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#if defined(_WIN32)
#include <io.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "io/container.hpp"

namespace localdr {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

#if defined(_WIN32)
File open(const fs::path& path, bool write) {
  return File(_wfopen(path.c_str(), write ? L"wb" : L"rb"));
}
bool reaches_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
void keep_owner(std::FILE* /*file*/, const fs::path& /*older*/) {}
void sync_folder(const fs::path& /*folder*/) {}
#else
File open(const fs::path& path, bool write) {
  return File(std::fopen(path.c_str(), write ? "wb" : "rb"));
}
bool reaches_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

// Only root may give a file away. Anyone else keeps at least its group, if they belong to that.
void keep_owner(std::FILE* file, const fs::path& older) {
  struct stat status{};
  if (stat(older.c_str(), &status) != 0) return;
  for (const uid_t owner : {status.st_uid, static_cast<uid_t>(-1)}) {
    if (fchown(fileno(file), owner, status.st_gid) == 0) return;
  }
}

// The new name lasts through a power cut only once its folder is on the disk. Not every file system
// can say so, and the model has been saved either way.
void sync_folder(const fs::path& folder) {
  const int descriptor = ::open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}
#endif

[[noreturn]] void fail(const char* action, const fs::path& path) {
  const std::error_code cause(errno, std::generic_category());
  throw fs::filesystem_error(action, path, cause);
}

bool write_all(const File& file, std::string_view bytes) {
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fflush(file.get()) == 0;
}

// Where a chain of symbolic links ends, even if nothing is there yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

std::string read_model_file(const fs::path& path) {
  const File file = open(path, false);
  if (!file) fail("cannot open the model", path);
  std::string bytes;
  const auto read_up_to = [&](std::size_t size) {
    const std::size_t start = bytes.size();
    bytes.resize(size);
    bytes.resize(start + std::fread(bytes.data() + start, 1, size - start, file.get()));
    if (std::ferror(file.get()) != 0) fail("cannot read the model", path);
  };
  read_up_to(kHeaderSize);
  // The size of the open file, since a save may replace the one at `path` meanwhile.
#if defined(_WIN32)
  const auto size = _filelengthi64(_fileno(file.get()));
#else
  const auto size = std::fseek(file.get(), 0, SEEK_END) == 0 ? std::ftell(file.get()) : -1;
  std::fseek(file.get(), kHeaderSize, SEEK_SET);
#endif
  if (size < 0) fail("cannot read the model", path);
  check_header(bytes, static_cast<std::uintmax_t>(size));
  read_up_to(static_cast<std::size_t>(size));
  return bytes;
}

void write_model_file(const fs::path& path, std::string_view bytes) {
  // This throws on a circle of links, so `follow_links` meets none.
  const fs::file_status status = fs::status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe or a device has no contents to keep whole, and must stay what it is.
    const File stream = open(path, true);
    if (!write_all(stream, bytes)) fail("cannot write the model", path);
    return;
  }

  const fs::path target = follow_links(path);
  const fs::path temporary =
      target.parent_path() / (".localdr-" + std::to_string(std::random_device()()) + ".tmp");
  try {
    File file = open(temporary, true);
    if (file && fs::exists(status)) {
      keep_owner(file.get(), target);
      fs::permissions(temporary, status.permissions());
    }
    if (!write_all(file, bytes) || !reaches_disk(file.get())) fail("cannot write the model", path);
    file.reset();
    fs::rename(temporary, target);
    sync_folder(target.parent_path());
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace localdr
