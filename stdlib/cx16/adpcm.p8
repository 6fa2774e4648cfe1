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
        uword change = change_of(nibble, index)
        ubyte place = index + (index_changes[nibble & 7] as ubyte)
        if place < 128
            index = min(place, 88)

        ; It clips where the high byte, counted from the lowest sample, moves the wrong way.
        ubyte before = msb(predict) ^ $80
        if nibble & 8 == 0 {
            predict += change
            if msb(predict) ^ $80 < before
                predict = $7fff
        } else {
            predict -= change
            if before < msb(predict) ^ $80
                predict = $8000
        }
    }

    ; Decodes four bits into `predict_2`.
    sub decode_nibble_second(ubyte nibble) {
        uword change = change_of(nibble, index_2)
        ubyte place = index_2 + (index_changes[nibble & 7] as ubyte)
        if place < 128
            index_2 = min(place, 88)

        ; It clips where the high byte, counted from the lowest sample, moves the wrong way.
        ubyte before = msb(predict_2) ^ $80
        if nibble & 8 == 0 {
            predict_2 += change
            if msb(predict_2) ^ $80 < before
                predict_2 = $7fff
        } else {
            predict_2 -= change
            if before < msb(predict_2) ^ $80
                predict_2 = $8000
        }
    }

    ; The size of the change that a nibble stands for.
    private sub change_of(ubyte nibble, ubyte place) -> uword {
        uword size = steps[place]
        uword change = if nibble & 4 != 0 then size else 0
        size >>= 1
        if nibble & 2 != 0
            change += size
        size >>= 1
        if nibble & 1 != 0
            change += size
        return change + (size >> 1)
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
