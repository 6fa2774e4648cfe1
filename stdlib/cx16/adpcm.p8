; A decoder for IMA ADPCM sound in blocks of 256 bytes, as in WAV files.
%option ignore_unused

adpcm {
    uword predict, predict_2                ; the last sample of each channel

    private ubyte index, index_2
    private byte[8] index_changes = [-1, -1, -1, -1, 2, 4, 6, 8]
    private uword[89] steps = [
        7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97,
        107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796,
        876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428,
        4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385,
        24623, 27086, 29794, 32767
    ]

    ; Starts the left or only channel with the values in a block's header.
    sub init(uword start_predict, ubyte start_index) {
        predict = start_predict
        index = min(start_index, 88)
    }

    ; Starts the right channel with the values in a block's header.
    sub init_second(uword start_predict, ubyte start_index) {
        predict_2 = start_predict
        index_2 = min(start_index, 88)
    }

    ; Decodes four bits into `predict`.
    sub decode_nibble(ubyte nibble) {
        predict, index = decode(nibble, predict, index)
    }

    ; Decodes four bits into `predict_2`.
    sub decode_nibble_second(ubyte nibble) {
        predict_2, index_2 = decode(nibble, predict_2, index_2)
    }

    private inline sub decode(ubyte nibble, uword sample, ubyte place) -> uword, ubyte {
        uword size = steps[place]
        uword change = 0
        if nibble & 4 != 0
            change = size
        size >>= 1
        if nibble & 2 != 0
            change += size
        size >>= 1
        if nibble & 1 != 0
            change += size
        change += size >> 1
        place += index_changes[nibble & 7] as ubyte
        if place > 88
            place = if place == 255 then 0 else 88

        ; Counted from the lowest sample, the limits at which it clips are those of a uword.
        sample ^= $8000
        if nibble & 8 == 0 {
            sample += change
            if sample < change
                sample = $ffff
        } else if sample < change {
            sample = 0
        } else {
            sample -= change
        }
        return sample ^ $8000, place
    }

    private inline sub play(uword sample) {
        cx16.VERA_AUDIO_DATA = lsb(sample)
        cx16.VERA_AUDIO_DATA = msb(sample)
    }

    ; Decodes a mono block into VERA's audio buffer: 505 samples of 16 bits.
    sub decode_block_mono(uword nibblesptr) {
        init(peekw(nibblesptr), nibblesptr[2])
        play(predict)
        for offset in 4 to 255 {
            ubyte pair = nibblesptr[offset]
            decode_nibble(pair)
            play(predict)
            decode_nibble(pair >> 4)
            play(predict)
        }
    }

    ; Decodes a stereo block into VERA's audio buffer: 249 pairs of samples of 16 bits.
    sub decode_block_stereo(uword nibblesptr) {
        init(peekw(nibblesptr), nibblesptr[2])
        init_second(peekw(nibblesptr + 4), nibblesptr[6])
        play(predict)
        play(predict_2)
        ubyte offset = 8                    ; four bytes of the left channel alternate with four of the right
        do {
            ubyte left = nibblesptr[offset]
            ubyte right = nibblesptr[offset + 4]
            play_pair(left, right)
            play_pair(left >> 4, right >> 4)
            offset++
            if offset & 3 == 0
                offset += 4
        } until offset == 0
    }

    private inline sub play_pair(ubyte left, ubyte right) {
        decode_nibble(left)
        play(predict)
        decode_nibble_second(right)
        play(predict_2)
    }
}
