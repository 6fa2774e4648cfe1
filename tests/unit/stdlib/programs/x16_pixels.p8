; targets: cx16
; Random shapes in each bitmap module and drawing mode have the very pixels of Prog8's. Prints checksums of the screen.
%zeropage basicsafe
%import textio
%import gfx_hires
%import gfx_lores
%import monogfx

main {
    str greeting = sc:"abc"
    uword seed = 1
    uword x, y, other_x, other_y
    ubyte size, color

    sub start() {
        cx16.vaddr(1, $f008, 0, 1)
        repeat 24
            cx16.VERA_DATA0 = lsb(below(256))

        gfx_lores.clear_screen(0)
        many_colors()
        gfx_lores.drawmode_eor(true)
        many_colors()
        gfx_hires.clear_screen(0)
        four_colors()
        monogfx.lores()
        two_colors(monogfx.MODE_NORMAL)
        two_colors(monogfx.MODE_STIPPLE)
        monogfx.hires()
        monogfx.enable_doublebuffer()
        two_colors(monogfx.MODE_STIPPLE)
        two_colors(monogfx.MODE_INVERT)
    }

    sub below(uword limit) -> uword {
        seed ^= seed << 7
        seed ^= seed >> 9
        seed ^= seed << 8
        return seed % limit
    }

    ; Two points that are at least 24 from the edges.
    sub choose(uword width, uword height) {
        x = below(width - 48) + 24
        y = below(height - 48) + 24
        other_x = below(width - 48) + 24
        other_y = below(height - 48) + 24
        size = lsb(below(24))
        color = lsb(seed)
    }

    sub check(uword address, uword pages) {
        ubyte sum, sum_of_sums
        cx16.vaddr(0, address, 0, 1)
        repeat pages {
            repeat 256 {
                sum += cx16.VERA_DATA0
                sum_of_sums += sum
            }
            rol2(sum_of_sums)
        }
        txt.print_uwhex(mkword(sum_of_sums, sum), false)
        txt.nl()
    }

    sub many_colors() {
        repeat 16 {
            choose(320, 240)
            gfx_lores.line(x, lsb(y), other_x, lsb(other_y), color)
            gfx_lores.line(x, lsb(y), x + (color & 7) - 3, lsb(y) + size / 4, 3)
            gfx_lores.circle(x, lsb(other_y), size, color)
            gfx_lores.disc(other_x, lsb(y), size, color)
            gfx_lores.rect(other_x, lsb(other_y), size, color & 15, color)
            gfx_lores.safe_circle(x - 40, y - 40, color & 63, 9)
            gfx_lores.safe_fillrect(x + 30, lsb(y), 9, size * 2, 8)
        }
        gfx_lores.text(x - 9, y, 5, greeting)
        gfx_lores.fill(160, 120, 77, 2)
        check(0, 300)
    }

    sub four_colors() {
        repeat 16 {
            choose(640, 480)
            gfx_hires.line(other_x, y, x, other_y, color)
            gfx_hires.circle(x, y, size, color)
            gfx_hires.safe_disc(other_x, y - 30, size, color)
            gfx_hires.rect(x, other_y, size, color & 15, color)
            gfx_hires.text(x - 9, y, color, greeting)
            gfx_hires.plot(y, y, gfx_hires.pget(x, other_y) + 1)
        }
        gfx_hires.fill(3, 470, 2, 2)
        gfx_hires.position(400, 450)
        gfx_hires.set_8_pixels_from_bits($a6, $1b, $e4)
        check(0, 300)
    }

    sub two_colors(ubyte mode) {
        monogfx.clear_screen(false)
        monogfx.rect(5, 5, 30, 17, true)
        monogfx.circle(20, 14, 4, true)
        monogfx.drawmode(mode)
        monogfx.fill(7, 7, true, 2)
        repeat 16 {
            choose(monogfx.width, monogfx.height)
            bool draw = color >= 64 or mode == monogfx.MODE_INVERT
            monogfx.line(x, other_y, other_x, y, draw)
            monogfx.circle(other_x, other_y, size, draw)
            monogfx.vertical_line(x, y, size, draw)
            monogfx.fillrect(x, y, size / 2 + 9, 5, draw)
            monogfx.text(other_x - 9, y, draw, greeting)
            if mode != monogfx.MODE_INVERT          ; Prog8 sets the pixels of a short row instead of inverting them
                monogfx.disc(x, y, size, draw)
        }
        monogfx.drawmode(monogfx.MODE_NORMAL)
        check(monogfx.buffer_back, monogfx.width / 80 * monogfx.height / 26)
    }
}

; expected from: Prog8, in x16emu R49
