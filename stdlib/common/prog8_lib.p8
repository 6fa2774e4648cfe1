; Every program imports this module.
%import prog8_helpers
