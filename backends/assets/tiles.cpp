#include "backends/assets/tiles.hpp"

#include <fmt/core.h>
#include <png.h>

#include <array>
#include <memory>

namespace poly8::assets {
namespace {

constexpr uint32_t kSide = 8;
constexpr uint64_t kMostPixels = uint64_t{1} << 24;

using Tile = std::array<uint8_t, size_t{kSide} * kSide>;

struct Picture {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<uint8_t> pixels;
    std::string fault;
};

Picture decode(std::string_view file) {
    png_image image{.version = PNG_IMAGE_VERSION};
    const std::unique_ptr<png_image, decltype(&png_image_free)> release(&image, png_image_free);
    const auto unreadable = [&] { return Picture{.fault = fmt::format("this is no PNG picture: {}", image.message)}; };
    if (png_image_begin_read_from_memory(&image, file.data(), file.size()) == 0) return unreadable();
    if ((image.format & PNG_FORMAT_FLAG_COLORMAP) == 0)
        return {.fault = "the picture has no palette; save it with indexed colours"};
    if (image.width % kSide != 0 || image.height % kSide != 0)
        return {.fault = fmt::format("the picture is {} by {} pixels, but tiles need multiples of 8", image.width,
                                     image.height)};
    if (uint64_t{image.width} * image.height > kMostPixels)
        return {.fault = fmt::format("the picture has more than {} pixels", kMostPixels)};
    image.format = PNG_FORMAT_RGBA_COLORMAP;
    Picture picture{image.width, image.height, std::vector<uint8_t>(size_t{image.width} * image.height)};
    std::array<uint8_t, PNG_IMAGE_MAXIMUM_COLORMAP_COMPONENTS(PNG_FORMAT_RGBA_COLORMAP)> palette{};
    if (png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, palette.data()) == 0) return unreadable();
    return picture;
}

uint32_t depthOf(TileFormat format) { return format == TileFormat::C64 ? 1 : format == TileFormat::Nes ? 2 : 4; }

// The Mega Drive packs two pixels in a byte. The others have a byte for each row of each bit plane, the lowest plane
// first. The leftmost pixel is always in the highest bits.
void append(const Tile& tile, TileFormat format, std::vector<uint8_t>& bytes) {
    if (format == TileFormat::MegaDrive) {
        for (size_t at = 0; at < tile.size(); at += 2) bytes.push_back((tile[at] << 4) | tile[at + 1]);
        return;
    }
    for (uint32_t plane = 0; plane < depthOf(format); ++plane) {
        for (size_t at = 0; at < tile.size(); ++at) {
            if (at % kSide == 0) bytes.push_back(0);
            bytes.back() = (bytes.back() << 1) | ((tile[at] >> plane) & 1);
        }
    }
}

}  // namespace

std::vector<uint8_t> makeTiles(std::string_view png, const Machine& machine, Span where, Diagnostics& diagnostics) {
    if (machine.tileFormat == TileFormat::None) {
        diagnostics.error(where, fmt::format("the machine '{}' has no tile format", machine.name));
        return {};
    }
    const Picture picture = decode(png);
    if (!picture.fault.empty()) diagnostics.error(where, picture.fault);
    const uint32_t colours = 1U << depthOf(machine.tileFormat);
    const uint32_t columns = picture.width / kSide;
    std::vector<uint8_t> bytes;
    for (uint32_t number = 0; number < columns * (picture.height / kSide); ++number) {
        Tile tile{};
        for (uint32_t at = 0; at < tile.size(); ++at) {
            const uint32_t x = (number % columns * kSide) + (at % kSide);
            const uint32_t y = (number / columns * kSide) + (at / kSide);
            tile[at] = picture.pixels[(size_t{y} * picture.width) + x];
            if (tile[at] < colours) continue;
            diagnostics.error(where, fmt::format("tile {} has colour {} at pixel ({}, {}) of the picture, but this "
                                                 "machine's tiles have only the colours 0 to {}",
                                                 number, tile[at], x, y, colours - 1));
            return {};
        }
        append(tile, machine.tileFormat, bytes);
    }
    return bytes;
}

}  // namespace poly8::assets
