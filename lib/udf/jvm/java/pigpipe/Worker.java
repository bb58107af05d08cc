package pigpipe;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The JVM's entry point. It passes each request to the thread of its channel, as lib/udf/worker describes. */
public final class Worker {
    private static final int STATUS_BROKEN = 1;
    private static final int STATUS_OUT_OF_MEMORY = 3;
    private static final long STACK_BYTES = 16 << 20;
    /** How long shutdown hooks have once the parent is gone, and how much longer one that is aborting a job has. */
    private static final long GRACE_MILLIS = 2000;
    private static final long ABORT_MILLIS = 20_000;
    /** A storer holds the read lock while it aborts the job of a command that was killed. */
    static final ReadWriteLock ABORTING = new ReentrantReadWriteLock();

    private Worker() {}

    /** Serves until the requests end. */
    public static void main(String[] args) throws IOException {
        start("lifeline", Worker::endWithParent);
        OutputStream replies = new FileOutputStream("/dev/fd/4");
        DataInputStream requests = new DataInputStream(new BufferedInputStream(new FileInputStream("/dev/fd/3")));
        Map<Integer, Channel> channels = new HashMap<>();
        try {
            while (true) {
                byte[] request = new byte[Integer.reverseBytes(requests.readInt())];
                int number = Integer.reverseBytes(requests.readInt());
                requests.readFully(request);
                Channel channel = channels.get(number);
                if (channel == null) {
                    channel = new Channel(number, replies);
                    channels.put(number, channel);
                    start("channel-" + number, channel);
                }
                channel.requests.add(request);
                if (request.length == 0) {
                    channels.remove(number);
                }
            }
        } catch (EOFException end) {
            System.out.flush();
            System.exit(0); // whatever threads the user's code has left
        } catch (OutOfMemoryError e) {
            Runtime.getRuntime().halt(STATUS_OUT_OF_MEMORY);
        }
    }

    private static void start(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
    }

    /** The lifeline closes when the parent ends, however that happens. */
    private static void endWithParent() {
        try (InputStream lifeline = new FileInputStream("/dev/fd/5")) {
            while (lifeline.read() >= 0) {
                continue; // a byte only wakes this thread, so that an exit need not wait for it
            }
            start("exit", () -> System.exit(STATUS_BROKEN));
            Thread.sleep(GRACE_MILLIS);
            ABORTING.writeLock().tryLock(ABORT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (IOException | InterruptedException e) {
            System.err.println(e);
        } finally {
            Runtime.getRuntime().halt(STATUS_BROKEN);
        }
    }

    private static final class Channel implements Runnable {
        private final BlockingQueue<byte[]> requests = new LinkedBlockingQueue<>();
        private final Encoder results = new Encoder();
        private final int number;
        private final OutputStream replies;
        private Service service;

        Channel(int number, OutputStream replies) {
            this.number = number;
            this.replies = replies;
        }

        @Override
        public void run() {
            try {
                for (byte[] request = take(); request.length > 0; request = take()) {
                    answer(request);
                    synchronized (replies) {
                        results.send(number, replies);
                    }
                }
                if (service != null) {
                    service.close();
                }
            } catch (IOException e) { // the parent is gone, and a storer's shutdown hook must still run
                System.exit(STATUS_BROKEN);
            } catch (Throwable e) { // no reply can be sent, so the parent must not wait for one
                Runtime.getRuntime().halt(e instanceof OutOfMemoryError ? STATUS_OUT_OF_MEMORY : STATUS_BROKEN);
            }
        }

        private byte[] take() {
            while (true) {
                try {
                    return requests.take();
                } catch (InterruptedException e) {
                    continue; // the user's code has left the flag set
                }
            }
        }

        private void answer(byte[] request) {
            results.start();
            try {
                Decoder arguments = new Decoder(request);
                String action = arguments.string();
                if (service == null) {
                    Host.adoptThread();
                    service = (Service) Class.forName(action).getDeclaredConstructor().newInstance();
                } else {
                    service.serve(action, arguments, results);
                }
                results.finish(null);
            } catch (Throwable e) {
                results.finish(Failure.explain(e));
            }
        }
    }
}
