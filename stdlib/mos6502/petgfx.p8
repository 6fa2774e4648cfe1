; Pixels made of PETSCII's quarter blocks, two by two to each character of the text screen.
%option ignore_unused
%import textio

petgfx {
    ; Sets a pixel. A character that is no block is replaced.
    sub plot(ubyte x, ubyte y) {
        ; The bits of an index are the top left, top right, bottom left and bottom right quarters.
        ubyte[16] blocks = [32, 126, 124, 226, 123, 97, 255, 236, 108, 127, 225, 251, 98, 252, 254, 160]
        ubyte quarter = (x & 1) + 1
        if y & 1 != 0
            quarter <<= 2
        x >>= 1
        y >>= 1
        ubyte old = txt.getchr(x, y)
        ubyte index = 0
        while blocks[index] != old {
            index = (index + 1) & 15
            if index == 0
                break
        }
        txt.setchr(x, y, blocks[index | quarter])
    }

    ; Draws a line to the right.
    sub hline(ubyte x, ubyte y, ubyte length) {
        repeat length {
            plot(x, y)
            x++
        }
    }

    ; Draws a line downwards.
    sub vline(ubyte x, ubyte y, ubyte length) {
        repeat length {
            plot(x, y)
            y++
        }
    }
}
