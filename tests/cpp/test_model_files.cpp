#include <algorithm>
#include <filesystem>
#include <fstream>
#include <localdr/localdr.hpp>
#include <random>
#include <vector>

#include "check.hpp"
#include "io/checksum.hpp"
#include "io/container.hpp"
#include "use_model.hpp"

using namespace localdr;
namespace fs = std::filesystem;

namespace {

std::vector<fs::path> released_models() {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(MODELS_FOLDER)) {
    if (entry.path().extension() == ".ldr") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool is_refused(std::string_view bytes) {
  return check::refusal([&] { use_model(bytes); }) != "nothing was thrown";
}

}  // namespace

TEST(the_checksum_is_zlibs_at_any_length) {
  CHECK(crc32("123456789") == 0xCBF43926U);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::string bytes;
  std::uint32_t bit_by_bit = 0xFFFFFFFFU;
  while (bytes.size() < 20000) {
    if (bytes.size() < 2500 || bytes.size() % 16 < 2) CHECK(crc32(bytes) == ~bit_by_bit);
    bytes.push_back(static_cast<char>(random()));
    bit_by_bit ^= static_cast<unsigned char>(bytes.back());
    for (int bit = 0; bit < 8; ++bit) bit_by_bit = bit_by_bit >> 1 ^ (bit_by_bit & 1) * 0xEDB88320U;
  }
}

TEST(models_saved_from_python_give_the_same_results) {
  CHECK(released_models().size() >= 23);
  for (fs::path path : released_models()) {
    const Matrix result = use_model(read_model_file(path));
    Matrix expected = Matrix::Zero(result.rows(), result.cols());
    std::ifstream numbers(path.replace_extension(".txt"));
    for (Index i = 0; i < expected.size(); ++i) numbers >> expected.data()[i];
    CHECK(numbers && check::difference(result, expected) < 1e-5);
  }
}

TEST(truncated_damaged_and_newer_files_are_told_apart) {
  for (const fs::path& path : released_models()) {
    std::string bytes = read_model_file(path);
    CHECK_REFUSED(use_model(bytes.substr(0, bytes.size() / 2)), "truncated");
    ++bytes.back();
    CHECK_REFUSED(use_model(bytes), "damaged");
    bytes[8] = static_cast<char>(kFormatVersion + 1);
    CHECK_REFUSED(use_model(bytes), "newer release");
  }
}

// Under the sanitizers this is a short, repeatable round of fuzzing.
TEST(changed_bytes_behind_a_valid_checksum_are_refused_or_harmless) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const fs::path& path : released_models()) {
    const std::string original = read_model_file(path);
    const std::string type = model_info(original).type;
    const std::string current = encode_model(type, decode_model(original, type), {}, 0);
    int refused = 0;
    for (int trial = 0; trial < 120; ++trial) {
      std::string bytes = trial < 60 ? original : current;
      const std::size_t reach = trial % 2 == 0 ? bytes.size() - kHeaderSize : 200;
      bytes[kHeaderSize + random() % reach] = static_cast<char>(random());
      seal(bytes);
      refused += is_refused(bytes) ? 1 : 0;
    }
    CHECK(refused > 0 && refused < 120);
  }
}

TEST(a_file_keeps_its_metadata_and_its_type) {
  const Matrix x = check::random_matrix(12, 2, 1);
  const fs::path path = "model_files_test.ldr";
  LocalRegressor model;
  model.fit(x, x.col(0)).save(path, {{"a", "b"}, {}, ""});
  CHECK(LocalRegressor::load(path).predict(x) == model.predict(x));
  CHECK(model_info(read_model_file(path)).metadata.feature_names.back() == "b");
  CHECK_REFUSED(model.save(path, {{"a"}, {}, ""}), "feature_names must be empty or have 2");
  CHECK_REFUSED(model.save(path, {{"a", "caf\xE9 noir"}, {}, ""}), "UTF-8");
  CHECK(!model.to_bytes({{"\xE2\x82\xAC", "\xF0\x9F\x90\x96"}, {}, ""}).empty());
  CHECK_REFUSED(LocalRegressor().save(path), "not been fitted");
  CHECK_REFUSED(AutoLWPLS::load(path), "of type LocalRegressor");
  fs::remove(path);
}
