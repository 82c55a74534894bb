#include "hone/problem/png_file.h"

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/element_type.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "png.h"

namespace hone {
namespace {

constexpr uint64_t kMaxPixels = uint64_t{1} << 25;
constexpr size_t kRgba = 4;

// Decodes to RGBA of 16 bits. libpng reports an error by a long jump, so whatever has a destructor
// is a member.
class Decoder {
 public:
  explicit Decoder(std::string_view file)
      : rest_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, Fail,
                                    [](png_structp /*unused*/, png_const_charp /*warning*/) {})),
        info_(png_create_info_struct(png_)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  absl::Status Decode() {
    if (info_ == nullptr) return absl::ResourceExhaustedError("out of memory");
    // NOLINTNEXTLINE(cert-err52-cpp,modernize-avoid-setjmp-longjmp): libpng has no other way.
    if (setjmp(png_jmpbuf(png_)) != 0) {
      return absl::InvalidArgumentError(absl::StrCat("not a whole PNG file: ", error_));
    }
    png_set_read_fn(png_, this, Read);
    // No other chunk is of use, and some may unpack to any size.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    if (uint64_t{width()} * height() > kMaxPixels) {
      return absl::InvalidArgumentError(absl::StrCat(
          width(), " x ", height(), " pixels are more than the limit of ", kMaxPixels));
    }
    const bool has_palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    white_ = (1 << (has_palette ? 8 : png_get_bit_depth(png_, info_))) - 1;
    png_set_expand_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, 0xFFFF, PNG_FILLER_AFTER);
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    for (int pass = 0; pass < passes; ++pass) ReadRows();
    return absl::OkStatus();
  }

  uint32_t width() const { return png_get_image_width(png_, info_); }
  uint32_t height() const { return png_get_image_height(png_, info_); }
  // The number that the file has for it.
  int white() const { return white_; }
  const std::vector<uint16_t>& samples() const { return samples_; }

 private:
  static void Fail(png_structp png, png_const_charp message) {
    static_cast<Decoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  static void Read(png_structp png, png_bytep to, size_t bytes) {
    std::string_view& rest = static_cast<Decoder*>(png_get_io_ptr(png))->rest_;
    if (bytes > rest.size()) png_error(png, "it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), bytes));
  }

  // Memory grows with the rows that there are, and not with those that the header promises.
  void ReadRows() {
    const size_t row = kRgba * width();
    for (size_t y = 0; y < height(); ++y) {
      samples_.resize(std::max(samples_.size(), (y + 1) * row));
      png_read_row(png_, reinterpret_cast<png_bytep>(&samples_[y * row]), nullptr);
    }
  }

  std::string_view rest_;
  std::string error_;
  int white_ = 0;
  std::vector<uint16_t> samples_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

bool IsPng(std::string_view file) { return file.starts_with("\x89PNG"); }

absl::StatusOr<Picture> ParsePng(std::string_view file, const ImageFormat& format) {
  Decoder decoder(file);
  HONE_RETURN_IF_ERROR(decoder.Decode());
  const std::vector<uint16_t>& samples = decoder.samples();
  const ElementType type = format.stored_type();
  const double white = IsFloat(format.sampled_type()) ? format.one() : decoder.white();
  Picture picture = {decoder.width(), decoder.height(),
                     std::string(samples.size() / kRgba * format.texel_bytes(), '\0')};
  char* to = picture.channels.data();
  for (size_t at = 0; at < samples.size(); at += kRgba) {
    if (format.channels == 1 &&
        (samples[at] != samples[at + 1] || samples[at] != samples[at + 2])) {
      return absl::InvalidArgumentError(
          absl::StrCat("it has colours, but the format ", FormatName(format), " holds only grey"));
    }
    for (size_t channel = 0; channel < format.channels; ++channel, to += SizeOf(type)) {
      const double value = samples[at + channel] * white / 0xFFFF;
      const absl::Status status = StoreElement(type, IsFloat(type) ? value : std::rint(value), to);
      if (!status.ok()) return At(absl::StrCat("pixel ", at / kRgba), status);
    }
  }
  return picture;
}

}  // namespace hone
