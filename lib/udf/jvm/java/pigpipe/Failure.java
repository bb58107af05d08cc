package pigpipe;

import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** An error whose message says all, so that it is shown without a class or a stack. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MOST_FRAMES = 5;

    Failure(String message) {
        super(message);
    }

    /** Returns the chain of causes, and the place in the user's code where the first of them was thrown. */
    static String explain(Throwable thrown) {
        if (thrown instanceof Failure) {
            return thrown.getMessage();
        }
        StringBuilder text = new StringBuilder();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Throwable root = thrown;
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            root = cause;
            if (!(cause instanceof InvocationTargetException) && text.indexOf(cause.toString()) < 0) {
                text.append(text.length() == 0 ? "" : "\ncaused by ").append(cause);
            }
        }
        StackTraceElement[] frames = root.getStackTrace();
        for (int i = 0; i < Math.min(frames.length, MOST_FRAMES) && !isOurs(frames[i]); i++) {
            text.append("\n  at ").append(frames[i]);
        }
        if (root instanceof OutOfMemoryError) {
            text.append("\nRaise the memory budget, or set PIG_HEAPSIZE in megabytes.");
        } else if (root instanceof ClassNotFoundException) {
            text.append("\nREGISTER the jar that has this class.");
        }
        return text.toString();
    }

    private static boolean isOurs(StackTraceElement frame) {
        return frame.getClassName().startsWith("pigpipe.");
    }
}
