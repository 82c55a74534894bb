#include "hone/tests/support/data_files.h"

#include <cstdint>
#include <string>
#include <vector>

#include "hone/problem/npy.h"
#include "hone/problem/png_file.h"
#include "hone/tests/support/testing.h"
#include "png.h"

namespace hone {
namespace {

using enum ElementType;

TEST(NpyTest, ConvertsTypeAndByteOrderAndRefusesWhatIsUnclear) {
  const std::string data("\x00\x01\x01\x02", 4);
  EXPECT_EQ(ParseNpy(NpyFile("'>i2'", "(2,)", data), kInt32).value_or(""),
            BytesOf<int32_t>({1, 258}));
  EXPECT_THAT(ParseNpy(NpyFile("'<i2'", "(2,)", data), kInt8),
              FailsWith("element 0: 256 does not fit"));
  EXPECT_THAT(ParseNpy(NpyFile("'|u1'", "(2, 2)", data, "True"), kUint8),
              FailsWith("Fortran order"));
  EXPECT_THAT(ParseNpy(NpyFile("'<f4'", "(3,)", data), kFloat32), FailsWith("promises 3 elements"));
  EXPECT_THAT(ParseNpy("1.0, 2.0, 3.0, 4.0", kFloat32), FailsWith("not a .npy file"));
}

TEST(NpyTest, AComplexNumberIsTwoFloatsAndAVoidIsRawBits) {
  EXPECT_EQ(ParseNpy(NpyFile("'<c16'", "(1,)", BytesOf<double>({1, -2})), kFloat32).value_or(""),
            BytesOf<float>({1, -2}));
  EXPECT_EQ(ParseNpy(NpyFile("'|V2'", "(1,)", "ab"), kBfloat16).value_or(""), "ab");
  EXPECT_THAT(ParseNpy(NpyFile("'|V2'", "(2,)", "abcd"), kFloat32), FailsWith("raw bytes"));
}

TEST(NpyTest, AFieldComesFromStructuredPlainOrRawArrays) {
  const RecordType record = {{{"id", kInt16}, {"in.at", kInt32, 2, 4}}, 12};
  const auto at = [&](const std::string& file) { return ParseNpy(file, record, record.fields[1]); };
  const std::string wanted = BytesOf<int32_t>({2, 3, 5, 6});
  const std::string structured =
      NpyFile("[('in', [('at', '<i2', (2,))]), ('', '|V2'), ('id', '<i2')]", "(2,)",
              BytesOf<int16_t>({2, 3, 0, 1, 5, 6, 0, 4}));
  EXPECT_EQ(at(structured).value_or(""), wanted);
  EXPECT_EQ(at(NpyFile("'<f8'", "(2, 3)", BytesOf<double>({1, 2, 3, 4, 5, 6}))).value_or(""),
            wanted);
  EXPECT_EQ(at(NpyFile("'|u1'", "(24,)", BytesOf<int32_t>({1, 2, 3, 4, 5, 6}))).value_or(""),
            wanted);
  EXPECT_THAT(at(NpyFile("[('id', '<i2')]", "(1,)", "ab")), FailsWith("no field in.at"));
  EXPECT_THAT(at(NpyFile("'<i2'", "(2,)", "abcd")), FailsWith("whole number of records"));
  EXPECT_THAT(ParseNpy(structured, kInt16), FailsWith("structured"));
}

TEST(NpyTest, FloatsAreScaledForANormalizedImage) {
  const std::string file = NpyFile("'<f4'", "(2,)", BytesOf<float>({1, 0.2F}));
  EXPECT_EQ(ParseNpy(file, ImageFormat()).value_or(""), BytesOf<uint8_t>({255, 51}));
}

// A picture of one row.
std::string PngOf(png_uint_32 format, const std::string& samples, const std::string& palette = "") {
  png_image image = {
      .version = PNG_IMAGE_VERSION,
      .width = static_cast<png_uint_32>(samples.size() / PNG_IMAGE_PIXEL_SIZE(format)),
      .height = 1,
      .format = format,
      .colormap_entries = static_cast<png_uint_32>(palette.size() / 4)};
  std::string file(1000, '\0');
  png_alloc_size_t size = file.size();
  EXPECT_TRUE(
      png_image_write_to_memory(&image, file.data(), &size, 0, samples.data(), 0, palette.data()));
  return file.substr(0, size);
}

std::string Channels(const std::string& file, std::string_view format) {
  const absl::StatusOr<Picture> picture = ParsePng(file, FormatNamed(format).value());
  return picture.ok() ? picture->channels : std::string(picture.status().message());
}

TEST(PngTest, EveryKindOfFileGivesItsStoredValues) {
  const std::string rgb = PngOf(PNG_FORMAT_RGB, BytesOf<uint8_t>({255, 51, 0}));
  EXPECT_EQ(Channels(rgb, "rgba8"), BytesOf<uint8_t>({255, 51, 0, 255}));
  EXPECT_EQ(Channels(rgb, "rgba32f"), BytesOf<float>({1, 0.2F, 0, 1}));
  EXPECT_EQ(Channels(rgb, "rg32ui"), BytesOf<uint32_t>({255, 51}));
  EXPECT_THAT(Channels(rgb, "r8"), testing::HasSubstr("has colours"));
  const std::string deep = BytesOf<uint16_t>({1000, 65535});
  EXPECT_EQ(Channels(PngOf(PNG_FORMAT_LINEAR_Y, deep), "r16"), deep);
  EXPECT_EQ(Channels(PngOf(PNG_FORMAT_GA, "ab"), "rgba8"), "aaab");
  EXPECT_EQ(
      Channels(PngOf(PNG_FORMAT_RGBA_COLORMAP, BytesOf<uint8_t>({1, 0}), "abcdefgh"), "rgba8ui"),
      "efghabcd");
  EXPECT_THAT(Channels(rgb.substr(0, rgb.size() - 25), "rgba8"), testing::HasSubstr("cut short"));
}

TEST(PngTest, APictureMustHaveItsImagesSize) {
  const auto read = [](std::string_view size) {
    return ProblemAmong(
        absl::StrCat("parameters.A = [1]\nargument = [{ name = 'p', format = 'r8', ",
                     "access = 'read', file = 'p.png', size = ", size, " }]"),
        {{"p.png", PngOf(PNG_FORMAT_GRAY, "abc")}});
  };
  ASSERT_OK_AND_ASSIGN(const Problem problem, read("[3, 1]"));
  EXPECT_EQ(*problem.arguments[0].data, "abc");
  EXPECT_THAT(read("[1, 3]"), FailsWith("p.png: it is 3 x 1, but"));
}

}  // namespace
}  // namespace hone
