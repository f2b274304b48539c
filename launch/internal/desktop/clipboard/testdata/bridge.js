// Stands in for osascript under node, with the few parts of its Objective-C bridge that the reader uses.
// As there, nil is an object and so is true, and a method with no argument is called without brackets.
// The pasteboard is a file with a JSON list of items, each of which maps types to base64.
const fs = require('fs');
const [, , , , , script, ...argv] = process.argv;
const nil = { isNil: () => true };
const object = (js, members) => ({ isNil: () => false, js, ...members });
const string = text => object(text, { dataUsingEncoding: () => object(Buffer.from(text)) });
const ObjC = { import() {}, unwrap: o => o.js, deepUnwrap: o => o.js };
const $ = Object.assign(value => (typeof value === 'string' ? string(value) : object(value)), {
	NSFileHandle: { fileHandleWithStandardOutput: { writeData: data => fs.writeFileSync(1, data.js) } },
	NSMutableData: { dataWithLength: length => object(Buffer.alloc(length)) },
	NSFileManager: { defaultManager: { fileExistsAtPath: fs.existsSync } },
	NSURL: { URLWithString: link => object(link.js, { path: string(decodeURIComponent(new URL(link.js).pathname)) }) },
	NSBitmapImageRep: {
		imageRepWithData: tiff => ({
			representationUsingTypeProperties: type => (type === 4 ? object(Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), tiff.js])) : nil),
		}),
	},
	NSPasteboard: {
		pasteboardWithName(file) {
			const items = JSON.parse(fs.readFileSync(file)), all = Object.assign({}, ...items);
			const item = held => ({ stringForType: type => (type in held ? string(atob(held[type])) : nil) });
			return {
				types: object(Object.keys(all)),
				pasteboardItems: object(items, { count: String(items.length), objectAtIndex: i => item(items[i]) }),
				dataForType: type => (type in all ? object(Buffer.from(all[type], 'base64')) : nil),
			};
		},
	},
});
new Function('ObjC', '$', 'argv', script + '\nrun(argv)')(ObjC, $, argv);
