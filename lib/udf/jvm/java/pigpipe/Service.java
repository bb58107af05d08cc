package pigpipe;

/**
 * Answers the requests of one channel, always on the same thread. A channel's first request is the name of a class
 * that implements this, and that has a constructor without arguments.
 */
interface Service {
    /** Reads the arguments and writes the results. An exception is reported along with the results before it. */
    void serve(String action, Decoder arguments, Encoder results) throws Exception;

    /** Is called when the channel closes. */
    default void close() {}
}
