add_twelve
    lda  p8v_amount
    clc
    adc  #12
    sta  p8v_amount
    rts
