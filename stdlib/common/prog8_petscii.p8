; Conversions between ISO text, PETSCII and screen codes.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; The screen code of a PETSCII character; control characters give reversed ones.
    asmsub petscii2scr(ubyte petscii_char @A) -> ubyte @A {
        ubyte[8] flip = [$80, $00, $40, $20, $40, $c0, $80, $80]
        return petscii_char ^ flip[petscii_char >> 5]
    }

    ; Turns a PETSCII string into screen codes, in place.
    asmsub petscii2scr_str(str petscii_string @AY) {
        while @(petscii_string) != 0 {
            @(petscii_string) = petscii2scr(@(petscii_string))
            petscii_string++
        }
    }

    ; The PETSCII character, in the set with small letters, for an ISO one.
    sub iso2petscii(ubyte iso_char) -> ubyte {
        if iso_char >= $41 and iso_char <= $5a
            return iso_char + $80
        if iso_char >= $61 and iso_char <= $7a
            return iso_char - $20
        return iso_char
    }

    ; Turns an ISO string into PETSCII, in place.
    asmsub iso2petscii_str(str iso_string @AY) {
        while @(iso_string) != 0 {
            @(iso_string) = iso2petscii(@(iso_string))
            iso_string++
        }
    }
}
