; targets: cx16
%zeropage basicsafe
%import adpcm

main {
    sub start() {
        ubyte[256] block
        for index in 0 to 255
            block[index] = index * 37 & $bb
        adpcm.decode_block_mono(block)
        block[6] = 60
        adpcm.decode_block_stereo(block)

        ; This one clips at both ends.
        for index in 0 to 255
            block[index] = index * 37
        adpcm.decode_block_mono(block)
    }
}

; expected from: models.adpcm.three_blocks
