; The VIC-II, SID and CIA chips of the C64 and C128, and the interrupts that they raise.
%option no_symbol_prefixing, ignore_unused
%import prog8_kernal
%import prog8_jiffies

cbm {
    %option merge

    const uword Screen = $0400
    const uword Colors = $d800
    &ubyte STATUS = $90
    &ubyte STKEY = $91
    &ubyte TIME_HI = $a0
    &ubyte TIME_MID = $a1
    &ubyte TIME_LO = $a2

    private alias read_clock = cbm.RDTIM

    ; Reads the top of memory if `dir`, or else sets it.
    extsub $ff99 = MEMTOP(uword address @XY, bool dir @Pc) -> uword @XY
    ; Saves from the address held in zero page at `zp_startaddr` up to `endaddr`; gives an error flag and number.
    extsub $ffd8 = SAVE(ubyte zp_startaddr @A, uword endaddr @XY) -> bool @Pc, ubyte @A

    ; Clears the I/O status.
    sub CLEARST() {
        STATUS = 0
    }
}

c64 {
    %option merge

    &ubyte[8] SPRPTR = $07f8
    &ubyte SPRPTR0 = $07f8
    &ubyte SPRPTR1 = $07f9
    &ubyte SPRPTR2 = $07fa
    &ubyte SPRPTR3 = $07fb
    &ubyte SPRPTR4 = $07fc
    &ubyte SPRPTR5 = $07fd
    &ubyte SPRPTR6 = $07fe
    &ubyte SPRPTR7 = $07ff

    &ubyte[16] SPXY = $d000
    &uword[8] @nosplit SPXYW = $d000
    &ubyte SP0X = $d000
    &ubyte SP0Y = $d001
    &ubyte SP1X = $d002
    &ubyte SP1Y = $d003
    &ubyte SP2X = $d004
    &ubyte SP2Y = $d005
    &ubyte SP3X = $d006
    &ubyte SP3Y = $d007
    &ubyte SP4X = $d008
    &ubyte SP4Y = $d009
    &ubyte SP5X = $d00a
    &ubyte SP5Y = $d00b
    &ubyte SP6X = $d00c
    &ubyte SP6Y = $d00d
    &ubyte SP7X = $d00e
    &ubyte SP7Y = $d00f
    &ubyte MSIGX = $d010
    &ubyte SCROLY = $d011
    &ubyte RASTER = $d012
    &ubyte LPENX = $d013
    &ubyte LPENY = $d014
    &ubyte SPENA = $d015
    &ubyte SCROLX = $d016
    &ubyte YXPAND = $d017
    &ubyte VMCSB = $d018
    &ubyte VICIRQ = $d019
    &ubyte IREQMASK = $d01a
    &ubyte SPBGPR = $d01b
    &ubyte SPMC = $d01c
    &ubyte XXPAND = $d01d
    &ubyte SPSPCL = $d01e
    &ubyte SPBGCL = $d01f
    &ubyte EXTCOL = $d020
    &ubyte BGCOL0 = $d021
    &ubyte BGCOL1 = $d022
    &ubyte BGCOL2 = $d023
    &ubyte BGCOL4 = $d024
    &ubyte SPMC0 = $d025
    &ubyte SPMC1 = $d026
    &ubyte[8] SPCOL = $d027
    &ubyte SP0COL = $d027
    &ubyte SP1COL = $d028
    &ubyte SP2COL = $d029
    &ubyte SP3COL = $d02a
    &ubyte SP4COL = $d02b
    &ubyte SP5COL = $d02c
    &ubyte SP6COL = $d02d
    &ubyte SP7COL = $d02e

    &uword FREQ1 = $d400
    &uword PW1 = $d402
    &ubyte FREQLO1 = $d400
    &ubyte FREQHI1 = $d401
    &ubyte PWLO1 = $d402
    &ubyte PWHI1 = $d403
    &ubyte CR1 = $d404
    &ubyte AD1 = $d405
    &ubyte SR1 = $d406
    &uword FREQ2 = $d407
    &uword PW2 = $d409
    &ubyte FREQLO2 = $d407
    &ubyte FREQHI2 = $d408
    &ubyte PWLO2 = $d409
    &ubyte PWHI2 = $d40a
    &ubyte CR2 = $d40b
    &ubyte AD2 = $d40c
    &ubyte SR2 = $d40d
    &uword FREQ3 = $d40e
    &uword PW3 = $d410
    &ubyte FREQLO3 = $d40e
    &ubyte FREQHI3 = $d40f
    &ubyte PWLO3 = $d410
    &ubyte PWHI3 = $d411
    &ubyte CR3 = $d412
    &ubyte AD3 = $d413
    &ubyte SR3 = $d414
    &uword FC = $d415
    &ubyte FCLO = $d415
    &ubyte FCHI = $d416
    &ubyte RESFILT = $d417
    &ubyte MVOL = $d418
    &ubyte POTX = $d419
    &ubyte POTY = $d41a
    &ubyte OSC3 = $d41b
    &ubyte ENV3 = $d41c

    &ubyte CIA1PRA = $dc00
    &ubyte CIA1PRB = $dc01
    &ubyte CIA1DDRA = $dc02
    &ubyte CIA1DDRB = $dc03
    &ubyte CIA1TAL = $dc04
    &ubyte CIA1TAH = $dc05
    &ubyte CIA1TBL = $dc06
    &ubyte CIA1TBH = $dc07
    &ubyte CIA1TOD10 = $dc08
    &ubyte CIA1TODSEC = $dc09
    &ubyte CIA1TODMIN = $dc0a
    &ubyte CIA1TODMMIN = $dc0a
    &ubyte CIA1TODHR = $dc0b
    &ubyte CIA1SDR = $dc0c
    &ubyte CIA1ICR = $dc0d
    &ubyte CIA1CRA = $dc0e
    &ubyte CIA1CRB = $dc0f

    &ubyte CIA2PRA = $dd00
    &ubyte CIA2PRB = $dd01
    &ubyte CIA2DDRA = $dd02
    &ubyte CIA2DDRB = $dd03
    &ubyte CIA2TAL = $dd04
    &ubyte CIA2TAH = $dd05
    &ubyte CIA2TBL = $dd06
    &ubyte CIA2TBH = $dd07
    &ubyte CIA2TOD10 = $dd08
    &ubyte CIA2TODSEC = $dd09
    &ubyte CIA2TODMIN = $dd0a
    &ubyte CIA2TODHR = $dd0b
    &ubyte CIA2SDR = $dd0c
    &ubyte CIA2ICR = $dd0d
    &ubyte CIA2CRA = $dd0e
    &ubyte CIA2CRB = $dd0f
}

c128 {
    %option merge

    ; Runs a C128 at 2 MHz, with the 40-column screen blank.
    sub fast() {
        c64.SCROLY = $0a
        @($d030) |= 1
    }

    ; Runs a C128 at 1 MHz, with the 40-column screen visible, in text mode.
    sub slow() {
        @($d030) &= $fe
        c64.SCROLY = $1b
    }
}

sys {
    %option merge

    ; Waits for the start of the next frame.
    asmsub waitvsync() clobbers(A) {
        %asm {{
-           bit  c64.SCROLY
            bpl  -
-           bit  c64.SCROLY
            bmi  -
            rts
        }}
    }

    ; Waits until the beam is in the bottom border.
    inline asmsub waitrastborder() {
        %asm {{
-           bit  c64.SCROLY
            bpl  -
        }}
    }

    ; Waits until the beam is on a raster line.
    asmsub waitrasterline(uword line @AY) {
        %asm {{
_wait       cmp  c64.RASTER
            bne  _wait
            cpy  #0
            bne  _high
            bit  c64.SCROLY
            bmi  _wait
            rts
_high       bit  c64.SCROLY
            bpl  _wait
            rts
        }}
    }

    ; Sets the raster line of the raster interrupt.
    asmsub set_rasterline(uword line @AY) {
        %asm {{
            sta  c64.RASTER
            lda  c64.SCROLY         ; its top bit is the line's ninth
            asl  a
            cpy  #1
            ror  a
            sta  c64.SCROLY
            rts
        }}
    }

    ; Changes the handler and the line of a raster interrupt that set_rasterirq has started.
    asmsub update_rasterirq(uword handler @AY, uword rasterpos @R0) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        set_rasterline(rasterpos)
        irqsafe_clear_irqd()
    }

    ; Calls `handler` on a raster line in place of the timer interrupt; it returns true to run the system's handler too.
    asmsub set_rasterirq(uword handler @AY, uword rasterpos @R0) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        set_rasterline(rasterpos)
        start_raster_interrupts()
        install_interrupt(&raster_interrupt)
        irqsafe_clear_irqd()
    }

    private asmsub start_raster_interrupts() clobbers(A) {
        %asm {{
            lda  #$7f
            sta  c64.CIA1ICR
            sta  c64.CIA2ICR
            lda  c64.CIA1ICR
            lda  c64.CIA2ICR
            lda  #1
            sta  c64.VICIRQ
            sta  c64.IREQMASK
            rts
        }}
    }
}
