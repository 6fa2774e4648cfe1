; Run-length coding in `compression`, with the signatures of the VM.
%option ignore_unused

compression {
    %option merge

    ; Packs in the PackBits format and returns the packed size, at most size + (size + 126) / 127 + 1.
    sub encode_rle(^^ubyte data @holds(size), uword size, ^^ubyte target, bool is_last_block) -> uword {
        return pack_to(data, size, target, is_last_block)
    }

    ; Unpacks the PackBits format up to the end mark 128, or `maxsize` bytes, and returns the unpacked size.
    sub decode_rle(^^ubyte compressed, ^^ubyte target @capacity(maxsize), uword maxsize) -> uword {
        uword size
        size, void = unpack_from(compressed, target, maxsize)
        return size
    }
}
