package pigpipe;

/** The type codes of lib/udf/worker. */
final class Codes {
    static final byte NULL = 'N';
    static final byte FALSE = 'F';
    static final byte TRUE = 'T';
    static final byte INT = '4';
    static final byte LONG = '8';
    static final byte FLOAT = 'f';
    static final byte DOUBLE = 'g';
    static final byte BIG_INTEGER = 'B';
    static final byte BIG_DECIMAL = 'D';
    static final byte DATETIME = 't';
    static final byte BYTES = 's';
    static final byte TEXT = 'u';
    static final byte TUPLE = '(';
    static final byte BAG = '[';
    static final byte MAP = '{';
    static final byte MAP_END = '0';

    private Codes() {}
}
