package pigpipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Turns schemas into the values of values.go, and back. An unknown schema is null. */
final class Schemas {
    private Schemas() {}

    static Schema fromValue(Object value) throws IOException {
        if (value == null) {
            return null;
        }
        Schema schema = new Schema();
        for (Object item : ((Tuple) value).getAll()) {
            Tuple parts = (Tuple) item;
            String name = (String) parts.get(0);
            FieldSchema field = new FieldSchema(name.isEmpty() ? null : name, typeNamed((String) parts.get(1)));
            field.schema = fromValue(parts.get(2));
            schema.add(field);
        }
        return schema;
    }

    static List<Object> toValue(Schema schema) {
        if (schema == null) {
            return null;
        }
        List<Object> fields = new ArrayList<>();
        for (FieldSchema field : schema.getFields()) {
            fields.add(field == null
                    ? Arrays.asList(null, "bytearray", null)
                    : Arrays.asList(field.alias, DataType.findTypeName(field.type), toValue(field.schema)));
        }
        return fields;
    }

    private static byte typeNamed(String name) {
        for (byte type : DataType.genAllTypes()) {
            if (DataType.findTypeName(type).equals(name)) {
                return type;
            }
        }
        return DataType.BYTEARRAY;
    }
}
