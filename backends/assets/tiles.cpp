// libpng decodes the picture to one palette number for each pixel. Each tile is then cut out and packed:
//
//     format       bits a pixel   bytes a tile   order
//     C64          1              8              a byte for each row
//     NES          2              16             the 8 rows of bit 0, and then the 8 rows of bit 1
//     Mega Drive   4              32             row by row, two pixels in a byte
//
// In every format the leftmost pixel is in the highest bits.
#include "backends/assets/tiles.hpp"

#include <fmt/core.h>
#include <png.h>

#include <array>
#include <memory>

namespace poly8::assets {
namespace {

constexpr uint32_t kTileSide = 8;

// A few bytes of PNG can claim a huge picture, so a larger one is refused before any memory is set aside for it.
// docs/limits.md states the limit.
constexpr uint64_t kMostPixels = uint64_t{1} << 24;

// Palette numbers, row by row.
using Tile = std::array<uint8_t, size_t{kTileSide} * kTileSide>;

struct Picture {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<uint8_t> pixels;  // palette numbers, row by row
    std::string error;            // if there is one, the picture is empty
};

Picture decode(std::string_view file) {
    png_image image{.version = PNG_IMAGE_VERSION};
    const std::unique_ptr<png_image, decltype(&png_image_free)> release(&image, png_image_free);
    const auto unreadable = [&] { return Picture{.error = fmt::format("this is no PNG picture: {}", image.message)}; };

    // This reads only the header.
    if (png_image_begin_read_from_memory(&image, file.data(), file.size()) == 0) return unreadable();
    if ((image.format & PNG_FORMAT_FLAG_COLORMAP) == 0)
        return {.error = "the picture has no palette; save it with indexed colours"};
    if (image.width % kTileSide != 0 || image.height % kTileSide != 0)
        return {.error = fmt::format("the picture is {} by {} pixels, but tiles need multiples of 8", image.width,
                                     image.height)};
    if (uint64_t{image.width} * image.height > kMostPixels)
        return {.error = fmt::format("the picture has more than {} pixels", kMostPixels)};

    // In a colour-mapped format libpng gives the palette numbers. It also needs room for the palette, which is unused.
    image.format = PNG_FORMAT_RGBA_COLORMAP;
    Picture picture{image.width, image.height, std::vector<uint8_t>(size_t{image.width} * image.height)};
    std::array<uint8_t, PNG_IMAGE_MAXIMUM_COLORMAP_COMPONENTS(PNG_FORMAT_RGBA_COLORMAP)> palette{};
    if (png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, palette.data()) == 0) return unreadable();
    return picture;
}

uint32_t bitsPerPixel(TileFormat format) {
    switch (format) {
        case TileFormat::C64: return 1;
        case TileFormat::Nes: return 2;
        default: return 4;
    }
}

void appendNibbles(const Tile& tile, std::vector<uint8_t>& bytes) {
    for (size_t at = 0; at < tile.size(); at += 2) bytes.push_back((tile[at] << 4) | tile[at + 1]);
}

// A plane holds one bit of every pixel, in a byte for each row.
void appendPlanes(const Tile& tile, uint32_t planes, std::vector<uint8_t>& bytes) {
    for (uint32_t plane = 0; plane < planes; ++plane) {
        for (size_t at = 0; at < tile.size(); ++at) {
            if (at % kTileSide == 0) bytes.push_back(0);
            bytes.back() = (bytes.back() << 1) | ((tile[at] >> plane) & 1);
        }
    }
}

// Null, with an error, if a pixel has a colour that does not fit the format.
std::optional<Tile> cutTile(const Picture& picture, uint32_t number, uint32_t colours, Span where,
                            Diagnostics& diagnostics) {
    const uint32_t columns = picture.width / kTileSide;
    const uint32_t left = number % columns * kTileSide;
    const uint32_t top = number / columns * kTileSide;

    Tile tile{};
    for (uint32_t at = 0; at < tile.size(); ++at) {
        const uint32_t x = left + (at % kTileSide);
        const uint32_t y = top + (at / kTileSide);
        tile[at] = picture.pixels[(size_t{y} * picture.width) + x];
        if (tile[at] < colours) continue;

        diagnostics.error(where, fmt::format("tile {} has colour {} at pixel ({}, {}) of the picture, but this "
                                             "machine's tiles have only the colours 0 to {}",
                                             number, tile[at], x, y, colours - 1));
        return std::nullopt;
    }
    return tile;
}

}  // namespace

std::vector<uint8_t> makeTiles(std::string_view png, const Machine& machine, Span where, Diagnostics& diagnostics) {
    if (machine.tileFormat == TileFormat::None) {
        diagnostics.error(where, fmt::format("the machine '{}' has no tile format", machine.name));
        return {};
    }
    const Picture picture = decode(png);
    if (!picture.error.empty()) {
        diagnostics.error(where, picture.error);
        return {};
    }

    const uint32_t depth = bitsPerPixel(machine.tileFormat);
    const uint32_t tileCount = (picture.width / kTileSide) * (picture.height / kTileSide);
    std::vector<uint8_t> bytes;
    for (uint32_t number = 0; number < tileCount; ++number) {
        // One error is enough, since a wrong palette would give one for every tile.
        const std::optional<Tile> tile = cutTile(picture, number, 1U << depth, where, diagnostics);
        if (!tile) return {};

        if (machine.tileFormat == TileFormat::MegaDrive)
            appendNibbles(*tile, bytes);
        else
            appendPlanes(*tile, depth, bytes);
    }
    return bytes;
}

}  // namespace poly8::assets
