; Where a program goes when its stack would overflow: turns the screen red, and halts.
        sei
        lda  #0
        sta  $2000              ; no more frame interrupts
        sta  $2001              ; with the picture off, the screen has the first colour of the palette
        sta  $4015              ; silence
        bit  $2002
        ldx  #$3f
        stx  $2006
        sta  $2006
        ldx  #$16
        stx  $2007
        sta  $2006
        sta  $2006
_halt   jmp  _halt
