; targets: c64
%import bcd
main {
    bool @shared wanted
    sub start() {
        if wanted
            bcd.setbcd()
        %asm {{ adc #1 }}       ; error: decimal
        bcd.clearbcd()
    }
}
