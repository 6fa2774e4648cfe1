; The addresses of the X16's chips: VERA, the two VIAs and the YM2151.
%option no_symbol_prefixing, ignore_unused

cx16 {
    %option merge

    const uword VERA_BASE = $9f20
    const long VERA_PSG_BASE = $1f9c0
    const long VERA_PALETTE_BASE = $1fa00
    const long VERA_SPRITES_BASE = $1fc00

    &uword VERA_ADDR = $9f20
    &ubyte VERA_ADDR_L = $9f20
    &ubyte VERA_ADDR_M = $9f21
    &ubyte VERA_ADDR_H = $9f22
    &ubyte VERA_DATA0 = $9f23
    &ubyte VERA_DATA1 = $9f24
    &ubyte VERA_CTRL = $9f25
    &ubyte VERA_IEN = $9f26
    &ubyte VERA_ISR = $9f27
    &ubyte VERA_IRQLINE_L = $9f28
    &ubyte VERA_SCANLINE_L = $9f28

    ; With DCSEL = 0
    &ubyte VERA_DC_VIDEO = $9f29
    &ubyte VERA_DC_HSCALE = $9f2a
    &ubyte VERA_DC_VSCALE = $9f2b
    &ubyte VERA_DC_BORDER = $9f2c

    ; With DCSEL = 1
    &ubyte VERA_DC_HSTART = $9f29
    &ubyte VERA_DC_HSTOP = $9f2a
    &ubyte VERA_DC_VSTART = $9f2b
    &ubyte VERA_DC_VSTOP = $9f2c

    ; With DCSEL = 2
    &ubyte VERA_FX_CTRL = $9f29
    &ubyte VERA_FX_TILEBASE = $9f2a
    &ubyte VERA_FX_MAPBASE = $9f2b
    &ubyte VERA_FX_MULT = $9f2c

    ; With DCSEL = 3
    &uword VERA_FX_X_INCR = $9f29
    &ubyte VERA_FX_X_INCR_L = $9f29
    &ubyte VERA_FX_X_INCR_H = $9f2a
    &uword VERA_FX_Y_INCR = $9f2b
    &ubyte VERA_FX_Y_INCR_L = $9f2b
    &ubyte VERA_FX_Y_INCR_H = $9f2c

    ; With DCSEL = 4
    &uword VERA_FX_X_POS = $9f29
    &ubyte VERA_FX_X_POS_L = $9f29
    &ubyte VERA_FX_X_POS_H = $9f2a
    &uword VERA_FX_Y_POS = $9f2b
    &ubyte VERA_FX_Y_POS_L = $9f2b
    &ubyte VERA_FX_Y_POS_H = $9f2c

    ; With DCSEL = 5
    &ubyte VERA_FX_X_POS_S = $9f29
    &ubyte VERA_FX_Y_POS_S = $9f2a
    &uword VERA_FX_POLY_FILL = $9f2b
    &ubyte VERA_FX_POLY_FILL_L = $9f2b
    &ubyte VERA_FX_POLY_FILL_H = $9f2c

    ; With DCSEL = 6
    &ubyte VERA_FX_CACHE_L = $9f29
    &ubyte VERA_FX_ACCUM_RESET = $9f29
    &ubyte VERA_FX_CACHE_M = $9f2a
    &ubyte VERA_FX_ACCUM = $9f2a
    &ubyte VERA_FX_CACHE_H = $9f2b
    &ubyte VERA_FX_CACHE_U = $9f2c

    ; With DCSEL = 63
    &ubyte VERA_DC_VER0 = $9f29
    &ubyte VERA_DC_VER1 = $9f2a
    &ubyte VERA_DC_VER2 = $9f2b
    &ubyte VERA_DC_VER3 = $9f2c

    &ubyte VERA_L0_CONFIG = $9f2d
    &ubyte VERA_L0_MAPBASE = $9f2e
    &ubyte VERA_L0_TILEBASE = $9f2f
    &uword VERA_L0_HSCROLL = $9f30
    &ubyte VERA_L0_HSCROLL_L = $9f30
    &ubyte VERA_L0_HSCROLL_H = $9f31
    &uword VERA_L0_VSCROLL = $9f32
    &ubyte VERA_L0_VSCROLL_L = $9f32
    &ubyte VERA_L0_VSCROLL_H = $9f33
    &ubyte VERA_L1_CONFIG = $9f34
    &ubyte VERA_L1_MAPBASE = $9f35
    &ubyte VERA_L1_TILEBASE = $9f36
    &uword VERA_L1_HSCROLL = $9f37
    &ubyte VERA_L1_HSCROLL_L = $9f37
    &ubyte VERA_L1_HSCROLL_H = $9f38
    &uword VERA_L1_VSCROLL = $9f39
    &ubyte VERA_L1_VSCROLL_L = $9f39
    &ubyte VERA_L1_VSCROLL_H = $9f3a
    &ubyte VERA_AUDIO_CTRL = $9f3b
    &ubyte VERA_AUDIO_RATE = $9f3c
    &ubyte VERA_AUDIO_DATA = $9f3d
    &ubyte VERA_SPI_DATA = $9f3e
    &ubyte VERA_SPI_CTRL = $9f3f

    const uword VIA1_BASE = $9f00
    &ubyte via1prb = $9f00
    &ubyte via1pra = $9f01
    &ubyte via1ddrb = $9f02
    &ubyte via1ddra = $9f03
    &uword via1t1 = $9f04
    &ubyte via1t1l = $9f04
    &ubyte via1t1h = $9f05
    &uword via1t1lw = $9f06
    &ubyte via1t1ll = $9f06
    &ubyte via1t1lh = $9f07
    &uword via1t2 = $9f08
    &ubyte via1t2l = $9f08
    &ubyte via1t2h = $9f09
    &ubyte via1sr = $9f0a
    &ubyte via1acr = $9f0b
    &ubyte via1pcr = $9f0c
    &ubyte via1ifr = $9f0d
    &ubyte via1ier = $9f0e
    &ubyte via1ora = $9f0f

    const uword VIA2_BASE = $9f10
    &ubyte via2prb = $9f10
    &ubyte via2pra = $9f11
    &ubyte via2ddrb = $9f12
    &ubyte via2ddra = $9f13
    &uword via2t1 = $9f14
    &ubyte via2t1l = $9f14
    &ubyte via2t1h = $9f15
    &uword via2t1lw = $9f16
    &ubyte via2t1ll = $9f16
    &ubyte via2t1lh = $9f17
    &uword via2t2 = $9f18
    &ubyte via2t2l = $9f18
    &ubyte via2t2h = $9f19
    &ubyte via2sr = $9f1a
    &ubyte via2acr = $9f1b
    &ubyte via2pcr = $9f1c
    &ubyte via2ifr = $9f1d
    &ubyte via2ier = $9f1e
    &ubyte via2ora = $9f1f

    &ubyte YM_ADDRESS = $9f40
    &ubyte YM_DATA = $9f41
    const uword extdev = $9f60
}
