package pigpipe.spark;

import java.util.Comparator;
import org.apache.spark.Partitioner;

/** Routes and orders the keys that pigshuffle writes. The rules are those of lib/cluster/shuffle/record.go. */
final class Shuffle extends Partitioner implements Comparator<byte[]> {
    private static final long serialVersionUID = 1;
    private static final int PARTITION_BYTES = 4;
    private static final int HASH_BASE = 31;

    private final int reducers;

    Shuffle(int reducers) {
        this.reducers = reducers;
    }

    @Override
    public int numPartitions() {
        return reducers;
    }

    @Override
    public int getPartition(Object key) {
        int hash = 1;
        for (int i = 0; i < PARTITION_BYTES; i++) {
            hash = HASH_BASE * hash + ((byte[]) key)[i];
        }
        return hash % reducers;
    }

    /** All keys have one length. */
    @Override
    public int compare(byte[] a, byte[] b) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] != b[i]) {
                return (a[i] & 0xff) - (b[i] & 0xff);
            }
        }
        return 0;
    }
}
