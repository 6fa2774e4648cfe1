; Run-length coding in `compression`, with the signatures of the 68000.
%option ignore_unused

compression {
    %option merge

    ; Packs in the PackBits format and returns the packed size, at most size + (size + 126) / 127 + 1.
    sub encode_rle(^^ubyte data @holds(size), uword size, ^^ubyte target, bool is_last_block) -> uword {
        return pack_to(data, size, target, is_last_block)
    }

    ; Unpacks the PackBits format up to the end mark 128, or `maxsize` bytes, and returns where reading stopped.
    asmsub decode_rle(^^ubyte compressed @A0, ^^ubyte target @A1 @capacity(maxsize), uword maxsize @D0) -> ^^ubyte @A0 {
        pointer end
        void, end = unpack_from(compressed, target, maxsize)
        return end
    }
}
