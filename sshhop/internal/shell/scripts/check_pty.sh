# Goes in front of the fixed line's own commands, so it must hold no single quote. It sets
# the modes that the transport asked for, and says so if the terminal is a controlling one.
stty -echo -icanon -isig -iexten -ixon -ixoff -icrnl -inlcr -igncr -istrip min 1 time 0 && true </dev/tty && printf dl-checked-
