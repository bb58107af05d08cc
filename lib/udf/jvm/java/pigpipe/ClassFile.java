package pigpipe;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** What StateFinder needs of a class file, which chapter 4 of the JVM's specification describes. */
final class ClassFile {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    /** The size of a constant of each tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    private static final byte PUT_STATIC = (byte) 0xb3;
    private static final byte PUT_FIELD = (byte) 0xb5;
    private static final int STATIC = 8;

    /** The classes that it refers to, as in java/lang/String. */
    final List<String> classes = new ArrayList<>();
    /** The types of its fields, as in Ljava/lang/String;. */
    final List<String> staticTypes = new ArrayList<>();
    final List<String> instanceTypes = new ArrayList<>();
    /** The methods that may assign to a field. */
    final List<String> staticWriters = new ArrayList<>();
    final List<String> instanceWriters = new ArrayList<>();

    private final DataInputStream in;
    private final int[] tags;
    private final String[] texts;

    ClassFile(InputStream source) throws IOException {
        in = new DataInputStream(new BufferedInputStream(source));
        take(8);
        tags = new int[in.readUnsignedShort()];
        texts = new String[tags.length];
        readConstants();
        take(6);
        take(2 * in.readUnsignedShort());
        readMembers(); // the fields
        readMembers(); // the methods
    }

    private byte[] take(int size) throws IOException {
        byte[] bytes = new byte[size];
        in.readFully(bytes);
        return bytes;
    }

    private void readConstants() throws IOException {
        List<Integer> names = new ArrayList<>();
        for (int i = 1; i < tags.length; i += tags[i] == LONG || tags[i] == DOUBLE ? 2 : 1) {
            tags[i] = in.readUnsignedByte();
            if (tags[i] == UTF8) {
                texts[i] = in.readUTF();
            } else if (tags[i] == CLASS) {
                names.add(in.readUnsignedShort());
            } else if (tags[i] < SIZES.length) {
                take(SIZES[tags[i]]);
            } else {
                throw new IOException("unknown constant");
            }
        }
        for (int name : names) {
            classes.add(texts[name]);
        }
    }

    private void readMembers() throws IOException {
        for (int members = in.readUnsignedShort(); members > 0; members--) {
            boolean isStatic = (in.readUnsignedShort() & STATIC) != 0;
            String name = texts[in.readUnsignedShort()];
            String type = texts[in.readUnsignedShort()];
            if (!type.startsWith("(") && !name.startsWith("$")) { // the compiler's tables, as of an enum, never change
                (isStatic ? staticTypes : instanceTypes).add(type);
            }
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                String attribute = texts[in.readUnsignedShort()];
                byte[] content = take(in.readInt());
                if (attribute.equals("Code")) {
                    findWrites(name, content);
                }
            }
        }
    }

    /** Tries every offset, and not only those of instructions. A false alarm costs only speed. */
    private void findWrites(String method, byte[] code) {
        for (int i = 0; i + 2 < code.length; i++) {
            int operand = (code[i + 1] & 0xff) << 8 | code[i + 2] & 0xff;
            if ((code[i] == PUT_STATIC || code[i] == PUT_FIELD) && operand < tags.length && tags[operand] == FIELD) {
                (code[i] == PUT_STATIC ? staticWriters : instanceWriters).add(method);
            }
        }
    }
}
