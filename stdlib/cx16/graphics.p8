; Points, lines and shapes on a bitmap. It has 320 by 240 pixels in 256 colors, and the KERNAL draws them.
%option no_symbol_prefixing, ignore_unused

graphics {
    const uword WIDTH = 320
    const ubyte HEIGHT = 240

    private ubyte stroke_color = 1
    private ubyte background_color

    ; Moves the pixel cursor to the position in cx16.r0 and r1.
    extsub $feff = FB_cursor_position2() clobbers(A,X,Y)

    ; Shows the bitmap, cleared, in white on black.
    sub enable_bitmap_mode() {
        cx16.set_screen_mode($80)
        cx16.GRAPH_init(0)
        clear_screen(1, 0)
    }

    ; Returns to the text screen.
    sub disable_bitmap_mode() {
        cx16.set_screen_mode(0)
        cbm.CHROUT(147)
    }

    ; Clears the bitmap to `bgcolor`, and draws in `pixelcolor` from now on.
    sub clear_screen(ubyte pixelcolor, ubyte bgcolor) {
        background_color = bgcolor
        colors(pixelcolor, pixelcolor)
        cx16.GRAPH_clear()
    }

    ; Sets the colors of outlines and of insides.
    sub colors(ubyte stroke, ubyte fill) {
        stroke_color = stroke
        cx16.GRAPH_set_colors(stroke, fill, background_color)
    }

    ; Colors a pixel.
    asmsub plot(uword plotx @R0, uword ploty @R1) clobbers(A,X,Y) {
        cx16.FB_cursor_position(plotx, ploty)
        cx16.FB_set_pixel(stroke_color)
    }

    ; Draws a line.
    sub line(uword x1, ubyte y1, uword x2, ubyte y2) {
        cx16.GRAPH_draw_line(x1, y1, x2, y2)
    }

    ; Draws a line to the right.
    sub horizontal_line(uword xx, uword yy, uword length) {
        if length != 0
            cx16.GRAPH_draw_line(xx, yy, xx + length - 1, yy)
    }

    ; Draws a line downwards.
    sub vertical_line(uword xx, uword yy, uword height) {
        if height != 0
            cx16.GRAPH_draw_line(xx, yy, xx, yy + height - 1)
    }

    ; Draws the outline of a rectangle.
    sub rect(uword xx, uword yy, uword width, uword height) {
        cx16.GRAPH_draw_rect(xx, yy, width, height, 0, false)
    }

    ; Fills a rectangle.
    sub fillrect(uword xx, uword yy, uword width, uword height) {
        cx16.GRAPH_draw_rect(xx, yy, width, height, 0, true)
    }

    ; Draws the outline of a circle.
    sub circle(uword xcenter, ubyte ycenter, ubyte radius) {
        draw_oval(xcenter, ycenter, radius, radius, false)
    }

    ; Fills a circle.
    sub disc(uword xcenter, ubyte ycenter, ubyte radius) {
        draw_oval(xcenter, ycenter, radius, radius, true)
    }

    ; Draws the outline of an oval.
    sub oval(uword xcenter, ubyte ycenter, uword h_radius, ubyte v_radius) {
        draw_oval(xcenter, ycenter, h_radius, v_radius, false)
    }

    ; Fills an oval.
    sub filled_oval(uword xcenter, ubyte ycenter, uword h_radius, ubyte v_radius) {
        draw_oval(xcenter, ycenter, h_radius, v_radius, true)
    }

    private sub draw_oval(uword x, uword y, uword across, uword down, bool filled) {
        if across != 0 and down != 0
            cx16.GRAPH_draw_oval(x - across, y - down, across * 2, down * 2, filled)
    }
}
