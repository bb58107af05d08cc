package pigpipe;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Reads the arguments of a request, in order, as Pig's values. */
final class Decoder {
    static final TupleFactory TUPLES = TupleFactory.getInstance();
    private static final int TUPLE_HEADER = 5;

    private final byte[] bytes;
    private final ByteBuffer buffer;

    Decoder(byte[] request) {
        bytes = request;
        buffer = ByteBuffer.wrap(request, TUPLE_HEADER, request.length - TUPLE_HEADER).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Reports whether an argument is left. */
    boolean hasMore() {
        return buffer.hasRemaining();
    }

    String string() {
        return (String) value();
    }

    /** Reads an int or a long. */
    long whole() {
        return ((Number) value()).longValue();
    }

    boolean flag() {
        return (Boolean) value();
    }

    /** Reads a tuple of texts. */
    List<String> strings() {
        List<String> texts = new ArrayList<>();
        for (Object text : ((Tuple) value()).getAll()) {
            texts.add((String) text);
        }
        return texts;
    }

    /** Reads this many arguments as the fields of a tuple. */
    Tuple tuple(int width) {
        List<Object> fields = new ArrayList<>(width);
        for (int i = 0; i < width; i++) {
            fields.add(value());
        }
        return TUPLES.newTupleNoCopy(fields);
    }

    Object value() {
        byte code = buffer.get();
        switch (code) {
            case Codes.NULL:
                return null;
            case Codes.FALSE:
                return Boolean.FALSE;
            case Codes.TRUE:
                return Boolean.TRUE;
            case Codes.INT:
                return buffer.getInt();
            case Codes.LONG:
                return buffer.getLong();
            case Codes.FLOAT:
                return buffer.getFloat();
            case Codes.DOUBLE:
                return buffer.getDouble();
            case Codes.BIG_INTEGER:
                return new BigInteger(text());
            case Codes.BIG_DECIMAL:
                return new BigDecimal(text());
            case Codes.DATETIME:
                return dateTime();
            case Codes.BYTES:
                byte[] content = new byte[buffer.getInt()];
                buffer.get(content);
                return new DataByteArray(content);
            case Codes.TEXT:
                return text();
            case Codes.TUPLE:
                return tuple(buffer.getInt());
            case Codes.BAG:
                return bag(buffer.getInt());
            case Codes.MAP:
                return map();
            default:
                throw new Failure("the request is garbled");
        }
    }

    private String text() {
        int length = buffer.getInt();
        int start = buffer.position();
        buffer.position(start + length);
        return new String(bytes, start, length, StandardCharsets.UTF_8);
    }

    private DateTime dateTime() {
        long millis = buffer.getLong();
        int offset = (int) whole();
        String place = string();
        boolean isKnown = !place.isEmpty() && DateTimeZone.getAvailableIDs().contains(place);
        return new DateTime(millis, isKnown ? DateTimeZone.forID(place) : DateTimeZone.forOffsetMillis(offset));
    }

    private DataBag bag(int size) {
        List<Tuple> tuples = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            tuples.add((Tuple) value());
        }
        return new DefaultDataBag(tuples);
    }

    private Map<String, Object> map() {
        Map<String, Object> map = new HashMap<>();
        while (bytes[buffer.position()] != Codes.MAP_END) {
            map.put(string(), value());
        }
        buffer.get();
        return map;
    }
}
