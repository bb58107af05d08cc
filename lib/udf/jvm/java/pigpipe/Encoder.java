package pigpipe;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Writes a reply: the results, and then why they end early if they do. */
final class Encoder {
    private static final int FRAME_HEADER = 8;
    private static final int USUAL_BYTES = 64 << 10;
    private static final int MOST_KEPT_BYTES = 4 << 20;
    private static final int MOST_BYTES = Integer.MAX_VALUE - 16;
    private static final int LONGEST_NUMBER = 9;

    private ByteBuffer buffer = allocate(USUAL_BYTES);
    private int count;
    private int countAt;
    /** Where the last whole result ends. */
    private int end;

    /** Returns the bytes of one value. */
    static byte[] encode(Object value) {
        Encoder encoder = new Encoder();
        encoder.value(value);
        return Arrays.copyOf(encoder.buffer.array(), encoder.buffer.position());
    }

    /** Appends a result: one of Pig's values, or a List, which is written as a tuple. */
    void add(Object result) {
        value(result);
        count++;
        end = buffer.position();
    }

    /** Returns the number of bytes so far. */
    int size() {
        return end;
    }

    void start() {
        if (buffer.capacity() > MOST_KEPT_BYTES) {
            buffer = allocate(USUAL_BYTES);
        }
        buffer.position(FRAME_HEADER);
        header(Codes.TUPLE, 2);
        countAt = header(Codes.BAG, 0);
        count = 0;
        end = buffer.position();
    }

    void finish(String failure) {
        buffer.position(end);
        buffer.putInt(countAt, count);
        value(failure);
    }

    void send(int channel, OutputStream replies) throws IOException {
        buffer.putInt(0, buffer.position() - FRAME_HEADER).putInt(Integer.BYTES, channel);
        replies.write(buffer.array(), 0, buffer.position());
    }

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer room(int size) {
        if (buffer.remaining() < size) {
            long needed = (long) buffer.position() + size;
            if (needed > MOST_BYTES) {
                throw new Failure("the result takes more than 2 GB");
            }
            buffer = allocate((int) Math.min(needed * 3 / 2, MOST_BYTES)).put(buffer.array(), 0, buffer.position());
        }
        return buffer;
    }

    private ByteBuffer code(byte code) {
        return room(LONGEST_NUMBER).put(code);
    }

    /** Returns the position of the number, so that it can be corrected. */
    private int header(byte code, int number) {
        return code(code).putInt(number).position() - Integer.BYTES;
    }

    private void bytes(byte code, byte[] content) {
        header(code, content.length);
        room(content.length).put(content);
    }

    private void text(byte code, Object text) {
        bytes(code, text.toString().getBytes(StandardCharsets.UTF_8));
    }

    private void value(Object value) {
        if (value == null) {
            code(Codes.NULL);
        } else if (value instanceof String) {
            text(Codes.TEXT, value);
        } else if (value instanceof Integer) {
            code(Codes.INT).putInt((Integer) value);
        } else if (value instanceof Long) {
            code(Codes.LONG).putLong((Long) value);
        } else if (value instanceof Double) {
            code(Codes.DOUBLE).putDouble((Double) value);
        } else if (value instanceof Boolean) {
            code((Boolean) value ? Codes.TRUE : Codes.FALSE);
        } else if (value instanceof Float) {
            code(Codes.FLOAT).putFloat((Float) value);
        } else if (value instanceof DataByteArray) {
            byte[] content = ((DataByteArray) value).get();
            bytes(Codes.BYTES, content == null ? new byte[0] : content);
        } else if (value instanceof Tuple) {
            tuple(((Tuple) value).getAll());
        } else if (value instanceof DataBag) {
            bag((DataBag) value);
        } else if (value instanceof Map) {
            map((Map<?, ?>) value);
        } else {
            rareValue(value);
        }
    }

    private void rareValue(Object value) {
        if (value instanceof DateTime) {
            DateTime time = (DateTime) value;
            code(Codes.DATETIME).putLong(time.getMillis());
            value(time.getZone().getOffset(time.getMillis()));
            value(time.getZone().isFixed() ? "" : time.getZone().getID());
        } else if (value instanceof BigDecimal) {
            text(Codes.BIG_DECIMAL, value);
        } else if (value instanceof BigInteger) {
            text(Codes.BIG_INTEGER, value);
        } else if (value instanceof Byte || value instanceof Short) {
            value(((Number) value).intValue());
        } else if (value instanceof byte[]) {
            bytes(Codes.BYTES, (byte[]) value);
        } else if (value instanceof List) {
            tuple((List<?>) value);
        } else {
            throw new Failure("the result holds a " + value.getClass().getName() + ", for which Pig has no type");
        }
    }

    private void tuple(List<?> fields) {
        header(Codes.TUPLE, fields.size());
        for (Object field : fields) {
            value(field);
        }
    }

    private void bag(DataBag bag) {
        int sizeAt = header(Codes.BAG, 0);
        int size = 0; // not every bag knows it beforehand
        for (Tuple tuple : bag) {
            value(tuple);
            size++;
        }
        buffer.putInt(sizeAt, size);
    }

    private void map(Map<?, ?> map) {
        code(Codes.MAP);
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            text(Codes.TEXT, String.valueOf(entry.getKey()));
            value(entry.getValue());
        }
        code(Codes.MAP_END);
    }
}
