// What the machine's loader demands comes first, then what the program asks for, then the kind of machine.
#include "machine/image_layout.hpp"

namespace poly8 {
namespace {

bool startsWithLoadAddress(const FileFormat& format, OutputType type) {
    switch (format.loadAddress) {
        case FileFormat::LoadAddress::Always: return true;
        case FileFormat::LoadAddress::Never: return false;
        case FileFormat::LoadAddress::ByOutputType: break;
    }
    return type == OutputType::Prg || (type == OutputType::Library && format.libraryHasLoadAddress);
}

}  // namespace

ImageLayout imageLayout(const Machine& machine, const Settings& settings) {
    const FileFormat& format = machine.fileFormat;
    const OutputType type = settings.outputType;
    if (format.container == FileFormat::Container::Pgz) return ImageLayout::Pgz;
    if (format.container == FileFormat::Container::Xex || type == OutputType::Xex) return ImageLayout::Xex;
    if (type == OutputType::Elf) return ImageLayout::Elf;
    if (machine.rom) return ImageLayout::Rom;
    return startsWithLoadAddress(format, type) ? ImageLayout::FlatWithLoadAddress : ImageLayout::Flat;
}

}  // namespace poly8
