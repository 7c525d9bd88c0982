"""Drawing on a terminal: styled lines, tables, cards and the whole screen."""
