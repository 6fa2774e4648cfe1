// The directives that stand outside any block. They fall into three groups, by how far they reach:
//
//     %encoding, and the options about names and warnings    hold for their own module
//     %zpreserved, %zpallowed, and the other options         add up over all modules
//     %output, %launcher, %address, %zeropage, %memtop       choose a setting, of which a program has only one
#pragma once

#include "machine/settings.hpp"
#include "machine/text_encoding.hpp"

namespace poly8::sema {

class Checker;

// Gives every module its options, and changes `settings`, which come with the machine's defaults. This must be done
// before anything is declared, since it also marks the modules that are the library's.
void applyModuleDirectives(Checker& checker, Settings& settings);

// Of a module without `%encoding`.
TextEncoding machineEncoding(Checker& checker);

}  // namespace poly8::sema
