// One call of libpng's simplified interface, into a buffer that is large enough even if nothing compresses.
#include "driver/reports/screenshot.hpp"

#include <png.h>

#include "support/internal_error.hpp"

namespace poly8::driver {

std::string encodePng(const Screen& screen) {
    png_image image{
        .version = PNG_IMAGE_VERSION, .width = screen.width, .height = screen.height, .format = PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');

    const int written = png_image_write_to_memory(&image, bytes.data(), &size, /*convert_to_8_bit=*/0,
                                                  screen.pixels.data(), /*row_stride=*/0, /*colormap=*/nullptr);
    ensure(written != 0, image.message);
    bytes.resize(size);
    return bytes;
}

}  // namespace poly8::driver
