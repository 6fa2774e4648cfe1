; Where a program goes when its stack would overflow: halts.
        move.w  #$2700,sr
        bra     *
