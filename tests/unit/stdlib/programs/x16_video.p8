; targets: cx16
%zeropage basicsafe
%import textio
%import fmt
%import compression
%import palette
%import sprites
%import verafx

main {
    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    sub dump(ubyte bank, uword address, ubyte count) {
        repeat count {
            txt.print_ubhex(cx16.vpeek(bank, address), false)
            address++
        }
        txt.nl()
    }

    sub start() {
        ports()
        effects()
        colors()
        sprite_registers()
        text()
    }

    sub ports() {
        verafx.clear(0, $100, $0f, 4)
        cx16.vpoke_or(0, $100, $30)
        cx16.vpoke_and(0, $101, $35)
        cx16.vpoke_xor(0, $102, $11)
        cx16.vpoke_mask(0, $103, $03, $80)
        cx16.vaddr_autodecr(0, $10a, 1, 2)
        cx16.save_vera_context()
        cx16.vaddr(1, 0, 1, 1)
        cx16.restore_vera_context()
        cx16.VERA_DATA1 = 1
        cx16.vaddr_clone(1)
        cx16.VERA_DATA0 = 2
        cx16.VERA_DATA0 = 3
        dump(0, $100, 12)
        compression.decode_rle_vram([254, 7, 1, 8, 9, 128], 0, $100)
        dump(0, $100, 6)
    }

    sub effects() {
        put(verafx.available())
        put(verafx.muls(-300, 30000))
        put(verafx.muls16(-7, 9))
        put(verafx.mult16(50000, 3))
        verafx.clear(1, $200, $ee, 4)
        verafx.copy(0, $101, 1, $204, 2)
        verafx.transparency(true)
        cx16.vpoke(1, $200, 0)
        verafx.transparency(false)
        cx16.vpoke(1, $201, 0)
        dump(1, $200, 16)
    }

    sub colors() {
        uword[] split = [$123, $456]
        uword[] @nosplit whole = [$789, $abc]
        palette.set_rgb(split, 2, 200)
        palette.set_rgb_nosplit(whole, 2, 202)
        palette.set_rgb_be_nosplit([$0d, $ef], 1, 204)
        palette.set_rgb8([255, 8, 9], 1, 205)
        dump(1, $fa00 + 400, 12)
        ubyte steps
        while palette.fade_step_multi(200, 201, $f05)
            steps++
        put(steps)
        put(palette.get_color(201))
        txt.nl()
    }

    sub sprite_registers() {
        word[] xs = [-1, 300]
        word[] ys = [20, 400]
        sprites.init(100, 1, $3020, sprites.SIZE_16, sprites.SIZE_64, sprites.COLORS_256, 5)
        sprites.init(101, 0, $0040, sprites.SIZE_8, sprites.SIZE_8, sprites.COLORS_16, 0)
        sprites.pos_batch(100, 2, xs, ys)
        sprites.move(100, 3, -30)
        sprites.flipy(100, true)
        sprites.hide(101)
        sprites.data(101, 1, $ffe0)
        sprites.set_palette_offset(101, 9)
        dump(1, $fc00 + 800, 16)
        ubyte bank
        uword address
        bank, address = sprites.get_data_ptr(100)
        put(bank)
        put(address)
        put(sprites.gety(100))
        txt.nl()
    }

    sub text() {
        txt.setcc2(5, 20, 1, $62)
        txt.setcc(5, 20, 2, 7)
        txt.scroll_right()
        txt.scroll_down()
        txt.scroll_down()
        txt.scroll_left()
        txt.scroll_left()
        txt.scroll_up()
        put(txt.getchr(4, 21))
        put(txt.getclr(4, 21))
        txt.fill_screen(32, 1)
        put(txt.getchr(4, 21))
        put(txt.getclr(4, 21))
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference and VERA's registers
