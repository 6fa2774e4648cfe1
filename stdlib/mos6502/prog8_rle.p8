; Run-length coding in `compression`, with the signatures of the 6502.
%option ignore_unused

compression {
    %option merge

    ; Packs in the PackBits format and returns the packed size, at most size + (size + 126) / 127 + 1.
    sub encode_rle(uword data @holds(size), uword size, uword target, bool is_last_block) -> uword {
        return pack_to(data, size, target, is_last_block)
    }

    ; Unpacks the PackBits format up to the end mark 128, or `maxsize` bytes, and returns the unpacked size.
    asmsub decode_rle(uword compressed @AY, uword target @R0 @capacity(maxsize),
                      uword maxsize @R1) clobbers(X) -> uword @AY {
        uword size
        size, void = unpack_from(compressed, target, maxsize)
        return size
    }
}
