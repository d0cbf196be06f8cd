// What Chromium 156 gives a page and Node 20 does not. test/harness/web/list-browser-apis.ts writes this file.
// oxlint-disable max-lines

/**
 * On each line: a type and its own members. `A<B` extends `B`, and `A$` is the class itself. A member is a function `a()`,
 * an event handler `a!`, an object `a{Type}`, a value `a=1` as a new instance has it, or else unknown.
 */
export const BROWSER_APIS: string = String.raw`
AbstractRange: collapsed=true endOffset=0 startOffset=0
Animation<EventTarget: cancel() commitStyles() currentTime effect finish() finished id oncancel! onfinish! onremove! overallProgress pause() pending persist() play() playState playbackRate rangeEnd rangeStart ready replaceState reverse() startTime timeline updatePlaybackRate()
AnimationEffect: getComputedTiming() getTiming() updateTiming()
AnimationEvent<Event: animation=null animationName="" elapsedTime=0 pseudoElement="" pseudoTarget=null
AnimationTimeline: currentTime duration
Attr<Node: localName name namespaceURI ownerElement prefix specified value
AudioDecoder$: isConfigSupported()
AudioEncoder$: isConfigSupported()
AudioProcessingEvent<Event: inputBuffer outputBuffer playbackTime
BarProp: visible=true
BarcodeDetector$: getSupportedFormats()
BeforeUnloadEvent<Event: returnValue
BlobEvent<Event: data timecode
Bluetooth<EventTarget: getAvailability() requestDevice()
BluetoothUUID$: canonicalUUID() getCharacteristic() getDescriptor() getService()
CSS: Hz() Q() cap() ch() cm() cqb() cqh() cqi() cqmax() cqmin() cqw() deg() dpcm() dpi() dppx() dvb() dvh() dvi() dvmax() dvmin() dvw() em() escape() ex() fr() grad() highlights{} ic() in() kHz() lh() lvb() lvh() lvi() lvmax() lvmin() lvw() mm() ms() number() paintWorklet{} pc() percent() pt() px() rad() rcap() rch() registerProperty() rem() rex() ric() rlh() s() supports() svb() svh() svi() svmax() svmin() svw() turn() vb() vh() vi() vmax() vmin() vw() x()
CSSConditionRule<CSSGroupingRule: conditionText
CSSContainerRule<CSSConditionRule: conditions containerName containerQuery
CSSFontFaceRule<CSSRule: style
CSSGroupingRule<CSSRule: cssRules deleteRule() insertRule()
CSSKeyframeRule<CSSRule: keyText style
CSSKeyframesRule<CSSRule: appendRule() cssRules deleteRule() findRule() length name
CSSKeywordValue<CSSStyleValue: value
CSSMediaRule<CSSConditionRule: media
CSSNumericValue$: parse()
CSSNumericValue<CSSStyleValue: add() div() equals() max() min() mul() sub() to() toSum() type()
CSSRule: CHARSET_RULE=2 COUNTER_STYLE_RULE=11 FONT_FACE_RULE=5 FONT_FEATURE_VALUES_RULE=14 IMPORT_RULE=3 KEYFRAMES_RULE=7 KEYFRAME_RULE=8 MARGIN_RULE=9 MEDIA_RULE=4 NAMESPACE_RULE=10 PAGE_RULE=6 STYLE_RULE=1 SUPPORTS_RULE=12 cssText parentRule parentStyleSheet type
CSSScopeRule<CSSGroupingRule: end start
CSSStyleDeclaration: cssFloat cssText getPropertyPriority() getPropertyValue() item() length parentRule removeProperty() setProperty()
CSSStyleRule<CSSRule: cssRules deleteRule() insertRule() selectorText style styleMap
CSSStyleSheet<StyleSheet: addRule() cssRules deleteRule() insertRule() ownerRule removeRule() replace() replaceSync() rules
CSSStyleValue$: parse() parseAll()
CSSStyleValue: toString()
CSSSupportsRule<CSSConditionRule:
CSSUnitValue<CSSNumericValue: unit value
CacheStorage: delete() has() keys() match() open()
CanvasCaptureMediaStreamTrack<MediaStreamTrack: canvas requestFrame()
CharacterData<Node: after() appendData() before() data="" deleteData() insertData() length=0 nextElementSibling=null previousElementSibling=null remove() replaceData() replaceWith() substringData()
Clipboard<EventTarget: onclipboardchange! read() readText() write() writeText()
ClipboardEvent<Event: clipboardData=null
ClipboardItem$: supports()
ClipboardItem: getType() types
CloseEvent<Event: code=0 reason="" wasClean=false
Comment<CharacterData:
CompositionEvent<UIEvent: data="" initCompositionEvent()
ContactsManager: getProperties() select()
CookieChangeEvent<Event: changed=[] deleted=[]
CookieStore<EventTarget: delete() get() getAll() onchange! set()
CrashReportContext: delete() initialize() set()
Credential$: isConditionalMediationAvailable()
CredentialsContainer: create() get() preventSilentAccess() store()
CropTarget$: fromElement()
CustomElementRegistry: define() get() getName() initialize() upgrade() whenDefined()
DOMException<Error: ABORT_ERR=20 DATA_CLONE_ERR=25 DOMSTRING_SIZE_ERR=2 HIERARCHY_REQUEST_ERR=3 INDEX_SIZE_ERR=1 INUSE_ATTRIBUTE_ERR=10 INVALID_ACCESS_ERR=15 INVALID_CHARACTER_ERR=5 INVALID_MODIFICATION_ERR=13 INVALID_NODE_TYPE_ERR=24 INVALID_STATE_ERR=11 NAMESPACE_ERR=14 NETWORK_ERR=19 NOT_FOUND_ERR=8 NOT_SUPPORTED_ERR=9 NO_DATA_ALLOWED_ERR=6 NO_MODIFICATION_ALLOWED_ERR=7 QUOTA_EXCEEDED_ERR=22 SECURITY_ERR=18 SYNTAX_ERR=12 TIMEOUT_ERR=23 TYPE_MISMATCH_ERR=17 URL_MISMATCH_ERR=21 VALIDATION_ERR=16 WRONG_DOCUMENT_ERR=4 code message name
DOMMatrix$: fromFloat32Array() fromFloat64Array() fromMatrix()
DOMMatrix<DOMMatrixReadOnly: a b c d e f invertSelf() m11 m12 m13 m14 m21 m22 m23 m24 m31 m32 m33 m34 m41 m42 m43 m44 multiplySelf() preMultiplySelf() rotateAxisAngleSelf() rotateFromVectorSelf() rotateSelf() scale3dSelf() scaleSelf() setMatrixValue() skewXSelf() skewYSelf() translateSelf()
DOMMatrixReadOnly$: fromFloat32Array() fromFloat64Array() fromMatrix()
DOMMatrixReadOnly: a b c d e f flipX() flipY() inverse() is2D isIdentity m11 m12 m13 m14 m21 m22 m23 m24 m31 m32 m33 m34 m41 m42 m43 m44 multiply() rotate() rotateAxisAngle() rotateFromVector() scale() scale3d() scaleNonUniform() skewX() skewY() toFloat32Array() toFloat64Array() toJSON() toString() transformPoint() translate()
DOMParser: parseFromString()
DOMPoint$: fromPoint()
DOMPoint<DOMPointReadOnly: w x y z
DOMPointReadOnly$: fromPoint()
DOMPointReadOnly: matrixTransform() toJSON() w x y z
DOMQuad$: fromQuad() fromRect()
DOMRect$: fromRect()
DOMRect<DOMRectReadOnly: height width x y
DOMRectReadOnly$: fromRect()
DOMRectReadOnly: bottom height left right toJSON() top width x y
DataTransfer: clearData() dropEffect effectAllowed files getData() items setData() setDragImage() types
DataTransferItem: getAsFile() getAsFileSystemHandle() getAsString() kind type webkitGetAsEntry()
DataTransferItemList: add() clear() length remove()
DeviceMotionEvent$: requestPermission()
DeviceMotionEvent<Event: acceleration=null accelerationIncludingGravity=null interval=0 rotationRate=null
DeviceOrientationEvent$: requestPermission()
DeviceOrientationEvent<Event: absolute=false alpha=null beta=null gamma=null
DevicePosture<EventTarget: onchange! type="continuous"
DigitalCredential$: userAgentAllowsProtocol()
Document$: parseHTML() parseHTMLUnsafe()
Document<Node: URL activeElement{} activeViewTransition=null adoptNode() adoptedStyleSheets{} alinkColor="" all{} anchors{} append() applets{} ariaNotify() bgColor="" body{} browsingTopics() captureEvents() caretPositionFromPoint() caretRangeFromPoint() characterSet="windows-1252" charset="windows-1252" childElementCount=1 children{} clear() close() compatMode="CSS1Compat" contentType="text/html" cookie="" createAttribute() createAttributeNS() createCDATASection() createComment() createDocumentFragment() createElement() createElementNS() createEvent() createExpression() createNSResolver() createNodeIterator() createProcessingInstruction() createRange() createTextNode() createTreeWalker() currentScript=null customElementRegistry{} defaultView{} designMode="off" dir="" doctype{} documentElement{} documentURI domain elementFromPoint() elementsFromPoint() embeds{} evaluate() execCommand() exitFullscreen() exitPictureInPicture() exitPointerLock() featurePolicy{} fgColor="" firstElementChild{} fonts{} forms{} fragmentDirective{} fullscreen=false fullscreenElement=null fullscreenEnabled=true getAnimations() getElementById() getElementsByClassName() getElementsByName() getElementsByTagName() getElementsByTagNameNS() getSelection() hasFocus() hasPrivateToken() hasRedemptionRecord() hasStorageAccess() hasUnpartitionedCookieAccess() head{} hidden=false images{} implementation{} importNode() inputEncoding="windows-1252" lastElementChild{} lastModified linkColor="" links{} moveBefore() onabort! onanimationcancel! onanimationend! onanimationiteration! onanimationstart! onauxclick! onbeforecopy! onbeforecut! onbeforeinput! onbeforematch! onbeforepaste! onbeforetoggle! onbeforexrselect! onblur! oncancel! oncanplay! oncanplaythrough! onchange! onclick! onclose! oncommand! oncontentvisibilityautostatechange! oncontextlost! oncontextmenu! oncontextrestored! oncopy! oncuechange! oncut! ondblclick! ondrag! ondragend! ondragenter! ondragleave! ondragover! ondragstart! ondrop! ondurationchange! onemptied! onended! onerror! onfocus! onformdata! onfreeze! onfullscreenchange! onfullscreenerror! ongotpointercapture! oninput! oninvalid! onkeydown! onkeypress! onkeyup! onload! onloadeddata! onloadedmetadata! onloadstart! onlostpointercapture! onmousedown! onmouseenter! onmouseleave! onmousemove! onmouseout! onmouseover! onmouseup! onmousewheel! onpaste! onpause! onplay! onplaying! onpointercancel! onpointerdown! onpointerenter! onpointerleave! onpointerlockchange! onpointerlockerror! onpointermove! onpointerout! onpointerover! onpointerrawupdate! onpointerup! onprerenderingchange! onprogress! onratechange! onreadystatechange! onreset! onresize! onresume! onscroll! onscrollend! onscrollsnapchange! onscrollsnapchanging! onsearch! onsecuritypolicyviolation! onseeked! onseeking! onselect! onselectionchange! onselectstart! onslotchange! onstalled! onsubmit! onsuspend! ontimeupdate! ontoggle! ontransitioncancel! ontransitionend! ontransitionrun! ontransitionstart! onvisibilitychange! onvolumechange! onwaiting! onwebkitanimationend! onwebkitanimationiteration! onwebkitanimationstart! onwebkitfullscreenchange! onwebkitfullscreenerror! onwebkittransitionend! onwheel! open() pictureInPictureElement=null pictureInPictureEnabled=true plugins{} pointerLockElement=null prepend() prerendering=false queryCommandEnabled() queryCommandIndeterm() queryCommandState() queryCommandSupported() queryCommandValue() querySelector() querySelectorAll() readyState="complete" referrer="" releaseEvents() replaceChildren() requestStorageAccess() rootElement=null scripts{} scrollingElement{} startViewTransition() styleSheets{} timeline{} title="" visibilityState="visible" vlinkColor="" wasDiscarded=false webkitCancelFullScreen() webkitCurrentFullScreenElement=null webkitExitFullscreen() webkitFullscreenElement=null webkitFullscreenEnabled=true webkitHidden=false webkitIsFullScreen=false webkitVisibilityState="visible" write() writeln() xmlEncoding=null xmlStandalone=false xmlVersion=null
DocumentFragment<Node: append() childElementCount=0 children{} firstElementChild=null getElementById() lastElementChild=null moveBefore() prepend() querySelector() querySelectorAll() replaceChildren()
DocumentPictureInPicture<EventTarget: onenter! requestWindow() window=null
DocumentTimeline<AnimationTimeline:
DocumentType<Node: after() before() name publicId remove() replaceWith() systemId
DragEvent<MouseEvent: dataTransfer=null
Element<Node: activeViewTransition=null after() animate() append() ariaActionsElements=null ariaActiveDescendantElement=null ariaAtomic=null ariaAutoComplete=null ariaBrailleLabel=null ariaBrailleRoleDescription=null ariaBusy=null ariaChecked=null ariaColCount=null ariaColIndex=null ariaColIndexText=null ariaColSpan=null ariaControlsElements=null ariaCurrent=null ariaDescribedByElements=null ariaDescription=null ariaDetailsElements=null ariaDisabled=null ariaErrorMessageElements=null ariaExpanded=null ariaFlowToElements=null ariaHasPopup=null ariaHidden=null ariaInvalid=null ariaKeyShortcuts=null ariaLabel=null ariaLabelledByElements=null ariaLevel=null ariaLive=null ariaModal=null ariaMultiLine=null ariaMultiSelectable=null ariaNotify() ariaOrientation=null ariaPlaceholder=null ariaPosInSet=null ariaPressed=null ariaReadOnly=null ariaRelevant=null ariaRequired=null ariaRoleDescription=null ariaRowCount=null ariaRowIndex=null ariaRowIndexText=null ariaRowSpan=null ariaSelected=null ariaSetSize=null ariaSort=null ariaValueMax=null ariaValueMin=null ariaValueNow=null ariaValueText=null assignedSlot=null attachShadow() attributes{} before() checkVisibility() childElementCount=0 children{} classList{} className{} clientHeight=0 clientLeft=0 clientTop=0 clientWidth=0 closest() computedStyleMap() currentCSSZoom=1 customElementRegistry{} elementTiming="" firstElementChild=null getAnimations() getAttribute() getAttributeNS() getAttributeNames() getAttributeNode() getAttributeNodeNS() getBoundingClientRect() getClientRects() getElementsByClassName() getElementsByTagName() getElementsByTagNameNS() getHTML() hasAttribute() hasAttributeNS() hasAttributes() hasPointerCapture() id="" innerHTML="" insertAdjacentElement() insertAdjacentHTML() insertAdjacentText() lastElementChild=null localName="svg" matches() moveBefore() namespaceURI="http://www.w3.org/2000/svg" nextElementSibling=null onbeforecopy! onbeforecut! onbeforepaste! onfullscreenchange! onfullscreenerror! onsearch! onwebkitfullscreenchange! onwebkitfullscreenerror! outerHTML="<svg></svg>" part{} prefix=null prepend() previousElementSibling=null pseudo() querySelector() querySelectorAll() releasePointerCapture() remove() removeAttribute() removeAttributeNS() removeAttributeNode() replaceChildren() replaceWith() requestFullscreen() requestPointerLock() role=null scroll() scrollBy() scrollHeight=0 scrollIntoView() scrollIntoViewIfNeeded() scrollLeft=0 scrollTo() scrollTop=0 scrollWidth=0 setAttribute() setAttributeNS() setAttributeNode() setAttributeNodeNS() setHTML() setHTMLUnsafe() setPointerCapture() shadowRoot=null slot="" startViewTransition() tagName="svg" toggleAttribute() webkitMatchesSelector() webkitRequestFullScreen() webkitRequestFullscreen()
Error: message="" name="Error" toString()
ErrorEvent<Event: colno=0 error= filename="" lineno=0 message=""
Event: AT_TARGET=2 BUBBLING_PHASE=3 CAPTURING_PHASE=1 NONE=0 bubbles=false cancelBubble=false cancelable=false composed=false composedPath() currentTarget=null defaultPrevented=false eventPhase=0 initEvent() preventDefault() returnValue=true srcElement=null stopImmediatePropagation() stopPropagation() target=null timeStamp type="a"
EventTarget: addEventListener() dispatchEvent() removeEventListener() when()
External: AddSearchProvider() IsSearchProviderInstalled()
FileList: item() length
FileReader<EventTarget: DONE=2 EMPTY=0 LOADING=1 abort() error onabort! onerror! onload! onloadend! onloadstart! onprogress! readAsArrayBuffer() readAsBinaryString() readAsDataURL() readAsText() readyState result
FocusEvent<UIEvent: relatedTarget=null
GPU: getPreferredCanvasFormat() requestAdapter() wgslLanguageFeatures{}
GPUBufferUsage: COPY_DST=8 COPY_SRC=4 INDEX=16 INDIRECT=256 MAP_READ=1 MAP_WRITE=2 QUERY_RESOLVE=512 STORAGE=128 UNIFORM=64 VERTEX=32
GPUColorWrite: ALL=15 ALPHA=8 BLUE=4 GREEN=2 RED=1
GPUMapMode: READ=1 WRITE=2
GPUShaderStage: COMPUTE=4 FRAGMENT=2 VERTEX=1
GPUTextureUsage: COPY_DST=2 COPY_SRC=1 RENDER_ATTACHMENT=16 STORAGE_BINDING=8 TEXTURE_BINDING=4 TRANSIENT_ATTACHMENT=32
GamepadEvent<Event: gamepad=null
Geolocation: clearWatch() getCurrentPosition() watchPosition()
HID<EventTarget: getDevices() onconnect! ondisconnect! requestDevice()
HTMLAnchorElement<HTMLElement: attributionSrc="" charset="" coords="" download="" hash="" host="" hostname="" href="" hrefTranslate="" hreflang="" interestForElement=null name="" origin password="" pathname="" ping="" port="" protocol=":" referrerPolicy="" rel="" relList{} rev="" search="" shape="" target="" text="" toString() type="" username=""
HTMLAreaElement<HTMLElement: alt="" attributionSrc="" coords="" download="" hash="" host="" hostname="" href="" interestForElement=null noHref=false origin password="" pathname="" ping="" port="" protocol=":" referrerPolicy="" rel="" relList{} search="" shape="" target="" toString() username=""
HTMLAudioElement<HTMLMediaElement:
HTMLBRElement<HTMLElement: clear=""
HTMLBaseElement<HTMLElement: href="http://127.0.0.1:38077/" target=""
HTMLBodyElement<HTMLElement: aLink="" background="" bgColor="" link="" onafterprint! onbeforeprint! onbeforeunload! onblur! onerror! onfocus! ongamepadconnected! ongamepaddisconnected! onhashchange! onlanguagechange! onload! onmessage! onmessageerror! onoffline! ononline! onpagehide! onpageshow! onpopstate! onrejectionhandled! onresize! onscroll! onstorage! onunhandledrejection! onunload! text="" vLink=""
HTMLButtonElement<HTMLElement: checkValidity() command="" commandForElement=null disabled=false form=null formAction="http://127.0.0.1:38077/" formEnctype="" formMethod="" formNoValidate=false formTarget="" interestForElement=null labels{} name="" popoverTargetAction="toggle" popoverTargetElement=null reportValidity() setCustomValidity() type="submit" validationMessage="" validity{} value="" willValidate=true
HTMLCanvasElement<HTMLElement: captureStream() getContext() height=150 toBlob() toDataURL() transferControlToOffscreen() width=300
HTMLCollection: item() length namedItem()
HTMLDListElement<HTMLElement: compact=false
HTMLDataElement<HTMLElement: value=""
HTMLDataListElement<HTMLElement: options{}
HTMLDetailsElement<HTMLElement: name="" open=false
HTMLDialogElement<HTMLElement: close() closedBy="none" open=false requestClose() returnValue="" show() showModal()
HTMLDivElement<HTMLElement: align=""
HTMLDocument<Document:
HTMLElement<Element: accessKey="" attachInternals() attributeStyleMap{} autocapitalize="" autocorrect=true autofocus=false blur() click() contentEditable="inherit" dataset{} dir="" draggable=false editContext=null enterKeyHint="" focus() focusGroup{} focusGroupStart=false hidden=false hidePopover() inert=false innerText="" inputMode="" isContentEditable=false lang="" nonce="" offsetHeight=0 offsetLeft=0 offsetParent=null offsetTop=0 offsetWidth=0 onabort! onanimationcancel! onanimationend! onanimationiteration! onanimationstart! onauxclick! onbeforeinput! onbeforematch! onbeforetoggle! onbeforexrselect! onblur! oncancel! oncanplay! oncanplaythrough! onchange! onclick! onclose! oncommand! oncontentvisibilityautostatechange! oncontextlost! oncontextmenu! oncontextrestored! oncopy! oncuechange! oncut! ondblclick! ondrag! ondragend! ondragenter! ondragleave! ondragover! ondragstart! ondrop! ondurationchange! onemptied! onended! onerror! onfocus! onformdata! ongotpointercapture! oninput! oninvalid! onkeydown! onkeypress! onkeyup! onload! onloadeddata! onloadedmetadata! onloadstart! onlostpointercapture! onmousedown! onmouseenter! onmouseleave! onmousemove! onmouseout! onmouseover! onmouseup! onmousewheel! onpaste! onpause! onplay! onplaying! onpointercancel! onpointerdown! onpointerenter! onpointerleave! onpointermove! onpointerout! onpointerover! onpointerrawupdate! onpointerup! onprogress! onratechange! onreset! onresize! onscroll! onscrollend! onscrollsnapchange! onscrollsnapchanging! onsecuritypolicyviolation! onseeked! onseeking! onselect! onselectionchange! onselectstart! onslotchange! onstalled! onsubmit! onsuspend! ontimeupdate! ontoggle! ontransitioncancel! ontransitionend! ontransitionrun! ontransitionstart! onvolumechange! onwaiting! onwebkitanimationend! onwebkitanimationiteration! onwebkitanimationstart! onwebkittransitionend! onwheel! outerText="" popover=null showPopover() spellcheck=true style{} tabIndex=0 title="" togglePopover() translate=true virtualKeyboardPolicy="" writingSuggestions="true"
HTMLEmbedElement<HTMLElement: align="" getSVGDocument() height="" name="" src="" type="" width=""
HTMLFieldSetElement<HTMLElement: checkValidity() disabled=false elements{} form=null name="" reportValidity() setCustomValidity() type="fieldset" validationMessage="" validity{} willValidate=false
HTMLFormElement<HTMLElement: acceptCharset="" action="http://127.0.0.1:38077/" autocomplete="on" checkValidity() elements{} encoding="application/x-www-form-urlencoded" enctype="application/x-www-form-urlencoded" length=0 method="get" name="" noValidate=false rel="" relList{} reportValidity() requestSubmit() reset() submit() target=""
HTMLHRElement<HTMLElement: align="" color="" noShade=false size="" width=""
HTMLHeadElement<HTMLElement:
HTMLHeadingElement<HTMLElement: align=""
HTMLHtmlElement<HTMLElement: version=""
HTMLIFrameElement<HTMLElement: adAuctionHeaders=false align="" allow="" allowFullscreen=false allowPaymentRequest=false browsingTopics=false contentDocument=null contentWindow=null credentialless=false csp="" featurePolicy{} frameBorder="" getSVGDocument() height="" loading="auto" longDesc="" marginHeight="" marginWidth="" name="" privateToken="" referrerPolicy="" sandbox{} scrolling="" src="" srcdoc="" width=""
HTMLImageElement<HTMLElement: align="" alt="" attributionSrc="" border="" browsingTopics=false complete=true crossOrigin=null currentSrc="" decode() decoding="auto" fetchPriority="auto" height=0 hspace=0 isMap=false loading="auto" longDesc="" lowsrc="" name="" naturalHeight=0 naturalWidth=0 referrerPolicy="" sizes="" src="" srcset="" useMap="" vspace=0 width=0 x=0 y=0
HTMLInputElement<HTMLElement: accept="" align="" alt="" autocomplete="" checkValidity() checked=false createValueRange() defaultChecked=false defaultValue="" dirName="" disabled=false files=null form=null formAction="http://127.0.0.1:38077/" formEnctype="" formMethod="" formNoValidate=false formTarget="" height=0 incremental=false indeterminate=false labels{} list=null max="" maxLength=-1 min="" minLength=-1 multiple=false name="" pattern="" placeholder="" popoverTargetAction="toggle" popoverTargetElement=null readOnly=false reportValidity() required=false select() selectionDirection="forward" selectionEnd=0 selectionStart=0 setCustomValidity() setRangeText() setSelectionRange() showPicker() size=20 src="" step="" stepDown() stepUp() type="text" useMap="" validationMessage="" validity{} value="" valueAsDate=null valueAsNumber=null webkitEntries=[] webkitdirectory=false width=0 willValidate=true
HTMLLIElement<HTMLElement: type="" value=0
HTMLLabelElement<HTMLElement: control=null form=null htmlFor=""
HTMLLegendElement<HTMLElement: align="" form=null
HTMLLinkElement<HTMLElement: as="" blocking{} charset="" crossOrigin=null disabled=false fetchPriority="auto" href="" hreflang="" imageSizes="" imageSrcset="" integrity="" media="" referrerPolicy="" rel="" relList{} rev="" sheet=null sizes{} target="" type=""
HTMLMapElement<HTMLElement: areas{} name=""
HTMLMediaElement<HTMLElement: HAVE_CURRENT_DATA=2 HAVE_ENOUGH_DATA=4 HAVE_FUTURE_DATA=3 HAVE_METADATA=1 HAVE_NOTHING=0 NETWORK_EMPTY=0 NETWORK_IDLE=1 NETWORK_LOADING=2 NETWORK_NO_SOURCE=3 addTextTrack() autoplay=false buffered{} canPlayType() captureStream() controls=false controlsList{} crossOrigin=null currentSrc="" currentTime=0 defaultMuted=false defaultPlaybackRate=1 disableRemotePlayback=false duration=null ended=false error=null load() loading="eager" loop=false mediaKeys=null muted=false networkState=0 onencrypted! onwaitingforkey! pause() paused=true play() playbackRate=1 played{} preload="metadata" preservesPitch=true readyState=0 remote{} seekable{} seeking=false setMediaKeys() setSinkId() sinkId="" src="" srcObject=null textTracks{} volume=1 webkitAudioDecodedByteCount=0 webkitVideoDecodedByteCount=0
HTMLMenuElement<HTMLElement: compact=false
HTMLMetaElement<HTMLElement: content="" httpEquiv="" media="" name="" scheme=""
HTMLMeterElement<HTMLElement: high=1 labels{} low=0 max=1 min=0 optimum=0.5 value=0
HTMLModElement<HTMLElement: cite="" dateTime=""
HTMLOListElement<HTMLElement: compact=false reversed=false start=1 type=""
HTMLObjectElement<HTMLElement: align="" archive="" border="" checkValidity() code="" codeBase="" codeType="" contentDocument=null contentWindow=null data="" declare=false form=null getSVGDocument() height="" hspace=0 name="" reportValidity() setCustomValidity() standby="" type="" useMap="" validationMessage="" validity{} vspace=0 width="" willValidate=false
HTMLOptGroupElement<HTMLElement: disabled=false label=""
HTMLOptionElement<HTMLElement: defaultSelected=false disabled=false form=null index=0 label="" selected=false text="" value=""
HTMLOptionsCollection<HTMLCollection: add() length remove() selectedIndex
HTMLOutputElement<HTMLElement: checkValidity() defaultValue="" form=null htmlFor{} labels{} name="" reportValidity() setCustomValidity() type="output" validationMessage="" validity{} value="" willValidate=false
HTMLParagraphElement<HTMLElement: align=""
HTMLParamElement<HTMLElement: name type value valueType
HTMLPictureElement<HTMLElement:
HTMLPreElement<HTMLElement: width=0
HTMLProgressElement<HTMLElement: labels{} max=1 position=-1 value=0
HTMLQuoteElement<HTMLElement: cite=""
HTMLScriptElement$: supports()
HTMLScriptElement<HTMLElement: async=true attributionSrc="" blocking{} charset="" crossOrigin=null defer=false event="" fetchPriority="auto" htmlFor="" innerText="" integrity="" noModule=false referrerPolicy="" src="" text="" textContent="" type=""
HTMLSelectElement<HTMLElement: add() autocomplete="" checkValidity() disabled=false form=null item() labels{} length=0 multiple=false name="" namedItem() options{} remove() reportValidity() required=false selectedIndex=-1 selectedOptions{} setCustomValidity() showPicker() size=0 type="select-one" validationMessage="" validity{} value="" willValidate=true
HTMLSlotElement<HTMLElement: assign() assignedElements() assignedNodes() name=""
HTMLSourceElement<HTMLElement: height=0 media="" sizes="" src="" srcset="" type="" width=0
HTMLSpanElement<HTMLElement:
HTMLStyleElement<HTMLElement: blocking{} disabled=false media="" sheet=null type=""
HTMLTableCaptionElement<HTMLElement: align=""
HTMLTableCellElement<HTMLElement: abbr="" align="" axis="" bgColor="" cellIndex=-1 ch="" chOff="" colSpan=1 headers="" height="" noWrap=false rowSpan=1 scope="" vAlign="" width=""
HTMLTableColElement<HTMLElement: align="" ch="" chOff="" span=1 vAlign="" width=""
HTMLTableElement<HTMLElement: align="" bgColor="" border="" caption=null cellPadding="" cellSpacing="" createCaption() createTBody() createTFoot() createTHead() deleteCaption() deleteRow() deleteTFoot() deleteTHead() frame="" insertRow() rows{} rules="" summary="" tBodies{} tFoot=null tHead=null width=""
HTMLTableRowElement<HTMLElement: align="" bgColor="" cells{} ch="" chOff="" deleteCell() insertCell() rowIndex=-1 sectionRowIndex=-1 vAlign=""
HTMLTableSectionElement<HTMLElement: align="" ch="" chOff="" deleteRow() insertRow() rows{} vAlign=""
HTMLTemplateElement<HTMLElement: content{} htmlFor="" shadowRootClonable=false shadowRootCustomElementRegistry="" shadowRootDelegatesFocus=false shadowRootMode="" shadowRootReferenceTarget=null shadowRootSerializable=false shadowRootSlotAssignment="named"
HTMLTextAreaElement<HTMLElement: autocomplete="" checkValidity() cols=20 createValueRange() defaultValue="" dirName="" disabled=false form=null labels{} maxLength=-1 minLength=-1 name="" placeholder="" readOnly=false reportValidity() required=false rows=2 select() selectionDirection="forward" selectionEnd=0 selectionStart=0 setCustomValidity() setRangeText() setSelectionRange() textLength=0 type="textarea" validationMessage="" validity{} value="" willValidate=true wrap=""
HTMLTimeElement<HTMLElement: dateTime=""
HTMLTitleElement<HTMLElement: text=""
HTMLTrackElement<HTMLElement: ERROR=3 LOADED=2 LOADING=1 NONE=0 default=false kind="subtitles" label="" readyState=0 src="" srclang="" track{}
HTMLUListElement<HTMLElement: compact=false type=""
HTMLUnknownElement<HTMLElement:
HTMLVideoElement<HTMLMediaElement: cancelVideoFrameCallback() disablePictureInPicture=false getVideoPlaybackQuality() height=0 onenterpictureinpicture! onleavepictureinpicture! playsInline=false poster="" requestPictureInPicture() requestVideoFrameCallback() videoHeight=0 videoWidth=0 webkitDecodedFrameCount=0 webkitDroppedFrameCount=0 width=0
HashChangeEvent<Event: newURL="" oldURL=""
History: back() forward() go() length=2 pushState() replaceState() scrollRestoration="auto" state=null
IDBFactory: cmp() databases() deleteDatabase() open()
IDBKeyRange$: bound() lowerBound() only() upperBound()
IDBVersionChangeEvent<Event: dataLoss="none" dataLossMessage="" newVersion=null oldVersion=0
IdentityCredential$: disconnect()
IdentityProvider$: close() getUserInfo() resolve()
IdleDetector$: requestPermission()
ImageBitmap: close() height width
ImageData: colorSpace data height pixelFormat width
ImageDecoder$: isTypeSupported()
Ink: requestPresenter()
InputEvent<UIEvent: data=null dataTransfer=null getTargetRanges() inputType="" isComposing=false
IntersectionObserver: delay disconnect() observe() root rootMargin scrollMargin takeRecords() thresholds trackVisibility unobserve()
IntersectionObserverEntry: boundingClientRect intersectionRatio intersectionRect isIntersecting isVisible rootBounds target time
Keyboard: getLayoutMap() lock() unlock()
KeyboardEvent<UIEvent: DOM_KEY_LOCATION_LEFT=1 DOM_KEY_LOCATION_NUMPAD=3 DOM_KEY_LOCATION_RIGHT=2 DOM_KEY_LOCATION_STANDARD=0 altKey=false charCode=0 code="" ctrlKey=false getModifierState() initKeyboardEvent() isComposing=false key="" keyCode=0 location=0 metaKey=false repeat=false shiftKey=false
KeyframeEffect<AnimationEffect: composite getKeyframes() pseudoElement setKeyframes() target
LanguageDetector$: availability() create()
LanguageModel$: availability() create()
LaunchQueue: setConsumer()
LockManager: query() request()
MediaCapabilities: decodingInfo() encodingInfo()
MediaDevices<EventTarget: enumerateDevices() getDisplayMedia() getSupportedConstraints() getUserMedia() ondevicechange! setCaptureHandleConfig()
MediaList: appendMedium() deleteMedium() item() length mediaText toString()
MediaQueryListEvent<Event: matches=false media=""
MediaRecorder$: isTypeSupported()
MediaSession: metadata=null playbackState="none" setActionHandler() setCameraActive() setMicrophoneActive() setPositionState()
MediaSource$: canConstructInDedicatedWorker=true isTypeSupported()
MediaStream<EventTarget: active addTrack() clone() getAudioTracks() getTrackById() getTracks() getVideoTracks() id onactive! onaddtrack! oninactive! onremovetrack! removeTrack()
MediaStreamEvent<Event: stream=null
MediaStreamTrack<EventTarget: applyConstraints() clone() contentHint enabled getCapabilities() getCaptureHandle() getConstraints() getSettings() id kind label muted oncapturehandlechange! onended! onmute! onunmute! readyState stats stop()
MimeType: description enabledPlugin suffixes type
MimeTypeArray: item() length namedItem()
MouseEvent<UIEvent: altKey=false button=0 buttons=0 clientX=0 clientY=0 ctrlKey=false fromElement=null getModifierState() initMouseEvent() layerX=0 layerY=0 metaKey=false movementX=0 movementY=0 offsetX=0 offsetY=0 pageX=0 pageY=0 relatedTarget=null screenX=0 screenY=0 shiftKey=false toElement=null x=0 y=0
MutationObserver: disconnect() observe() takeRecords()
MutationRecord: addedNodes attributeName attributeNamespace nextSibling oldValue previousSibling removedNodes target type
NamedNodeMap: getNamedItem() getNamedItemNS() item() length removeNamedItem() removeNamedItemNS() setNamedItem() setNamedItemNS()
Navigator: adAuctionComponents() appCodeName="Mozilla" appName="Netscape" appVersion bluetooth{Bluetooth} canLoadAdAuctionFencedFrame() canShare() clearAppBadge() clearOriginJoinedAdInterestGroups() clipboard{Clipboard} connection{NetworkInformation} contacts{ContactsManager} cookieEnabled=true cpuPerformance=1 createAuctionNonce() credentials{CredentialsContainer} deprecatedReplaceInURN() deprecatedRunAdAuctionEnforcesKAnonymity=false deprecatedURNToURL() deviceMemory=16 devicePosture{DevicePosture} doNotTrack=null geolocation{Geolocation} getBattery() getGamepads() getInstalledRelatedApps() getInterestGroupAdAuctionData() getUserMedia() gpu{GPU} hardwareConcurrency=2 hid{HID} ink{Ink} javaEnabled() joinAdInterestGroup() keyboard{Keyboard} language="en-US" languages=["en-US","en"] leaveAdInterestGroup() locks{LockManager} login{NavigatorLogin} managed{NavigatorManagedData} maxTouchPoints=0 mediaCapabilities{MediaCapabilities} mediaDevices{MediaDevices} mediaSession{MediaSession} mimeTypes{} onLine=true pdfViewerEnabled=true permissions{Permissions} platform="Linux\u0020x86_64" plugins{} presentation{Presentation} product="Gecko" productSub="20030107" protectedAudience{ProtectedAudience} registerProtocolHandler() requestMIDIAccess() requestMediaKeySystemAccess() runAdAuction() scheduling{Scheduling} sendBeacon() serial{Serial} serviceWorker{ServiceWorkerContainer} setAppBadge() share() storage{StorageManager} storageBuckets{StorageBucketManager} unregisterProtocolHandler() updateAdInterestGroups() usb{USB} userActivation{UserActivation} userAgent userAgentData{NavigatorUAData} vendor="Google\u0020Inc." vendorSub="" vibrate() virtualKeyboard{VirtualKeyboard} wakeLock{WakeLock} webdriver=true webkitGetUserMedia() webkitPersistentStorage{DeprecatedStorageQuota} webkitTemporaryStorage{DeprecatedStorageQuota} windowControlsOverlay{WindowControlsOverlay} xr{XRSystem}
NavigatorLogin: setStatus()
NavigatorManagedData<EventTarget: getManagedConfiguration() onmanagedconfigurationchange!
NavigatorUAData: brands=[{"brand":"Not:A-Brand","version":"8"},{"brand":"Chromium","version":"156"}] getHighEntropyValues() mobile=false platform="Linux" toJSON()
NetworkInformation<EventTarget: downlink=1.6 effectiveType="4g" onchange! rtt=100 saveData=false
Node<EventTarget: ATTRIBUTE_NODE=2 CDATA_SECTION_NODE=4 COMMENT_NODE=8 DOCUMENT_FRAGMENT_NODE=11 DOCUMENT_NODE=9 DOCUMENT_POSITION_CONTAINED_BY=16 DOCUMENT_POSITION_CONTAINS=8 DOCUMENT_POSITION_DISCONNECTED=1 DOCUMENT_POSITION_FOLLOWING=4 DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC=32 DOCUMENT_POSITION_PRECEDING=2 DOCUMENT_TYPE_NODE=10 ELEMENT_NODE=1 ENTITY_NODE=6 ENTITY_REFERENCE_NODE=5 NOTATION_NODE=12 PROCESSING_INSTRUCTION_NODE=7 TEXT_NODE=3 appendChild() baseURI childNodes{} cloneNode() compareDocumentPosition() contains() firstChild{} getRootNode() hasChildNodes() insertBefore() isConnected=true isDefaultNamespace() isEqualNode() isSameNode() lastChild{} lookupNamespaceURI() lookupPrefix() nextSibling=null nodeName="#document" nodeType=9 nodeValue=null normalize() ownerDocument=null parentElement=null parentNode=null previousSibling=null removeChild() replaceChild() textContent=null
NodeIterator: detach() filter nextNode() pointerBeforeReferenceNode previousNode() referenceNode root whatToShow
NodeList: entries() forEach() item() keys() length values()
NodeRange<AbstractRange: endContainer{} startContainer{}
Notification$: maxActions=2 permission="default" requestPermission()
Object: queryUsageAndQuota() requestQuota()
Observable$: from()
OfflineAudioCompletionEvent<Event: renderedBuffer
OffscreenCanvas<EventTarget: convertToBlob() getContext() height oncontextlost! oncontextrestored! transferToImageBitmap() width
Origin$: from()
OverconstrainedError<DOMException: constraint
PageTransitionEvent<Event: persisted=false
PaymentRequest$: getSecurePaymentConfirmationCapabilities() securePaymentConfirmationAvailability()
PaymentRequestUpdateEvent<Event: updateWith()
Performance<EventTarget: clearMarks() clearMeasures() clearResourceTimings() eventCounts{} getEntries() getEntriesByName() getEntriesByType() interactionCount=0 mark() measure() memory{MemoryInfo} navigation{PerformanceNavigation} now() onresourcetimingbufferfull! setResourceTimingBufferSize() timeOrigin timing{PerformanceTiming} toJSON()
PerformanceNavigation: TYPE_BACK_FORWARD=2 TYPE_NAVIGATE=0 TYPE_RELOAD=1 TYPE_RESERVED=255 redirectCount=0 toJSON() type=0
PerformanceTiming: connectEnd=1718193600000 connectStart=1718193600000 domComplete=1718193600000 domContentLoadedEventEnd=1718193600000 domContentLoadedEventStart=1718193600000 domInteractive=1718193600000 domLoading=1718193600000 domainLookupEnd=1718193600000 domainLookupStart=1718193600000 fetchStart=1718193600000 loadEventEnd=1718193600000 loadEventStart=1718193600000 navigationStart=1718193600000 redirectEnd=0 redirectStart=0 requestStart=1718193600000 responseEnd=1718193600000 responseStart=1718193600000 secureConnectionStart=0 toJSON() unloadEventEnd=0 unloadEventStart=0
PermissionStatus<EventTarget: name onchange! state
Permissions: query()
Plugin: description filename item() length name namedItem()
PluginArray: item() length namedItem() refresh()
PointerEvent<MouseEvent: altitudeAngle=1.5707963267948966 azimuthAngle=0 getCoalescedEvents() getPredictedEvents() height=1 isPrimary=false persistentDeviceId=0 pointerId=0 pointerType="" pressure=0 tangentialPressure=0 tiltX=0 tiltY=0 twist=0 width=1
PopStateEvent<Event: hasUAVisualTransition=false state=null
Presentation: defaultRequest=null receiver=null
PressureObserver$: knownSources=["cpu"]
ProcessingInstruction<CharacterData: getAttribute() getAttributeNames() hasAttribute() hasAttributes() removeAttribute() setAttribute() sheet target toggleAttribute()
ProgressEvent<Event: lengthComputable=false loaded=0 total=0
ProtectedAudience: queryFeatureSupport()
PublicKeyCredential$: getClientCapabilities() isConditionalMediationAvailable() isUserVerifyingPlatformAuthenticatorAvailable() parseCreationOptionsFromJSON() parseRequestOptionsFromJSON() signalAllAcceptedCredentials() signalCurrentUserDetails() signalUnknownCredential()
PushManager$: supportedContentEncodings=["aes128gcm","aesgcm"]
RTCDataChannelEvent<Event: channel
RTCPeerConnection$: cancelDiagnosticLogging() generateCertificate() startDiagnosticLogging() stopDiagnosticLogging()
RTCPeerConnectionIceEvent<Event: candidate=null
RTCRtpReceiver$: getCapabilities()
RTCRtpSender$: getCapabilities()
RadioNodeList<NodeList: value
Range<NodeRange: END_TO_END=2 END_TO_START=3 START_TO_END=1 START_TO_START=0 cloneContents() cloneRange() collapse() commonAncestorContainer{} compareBoundaryPoints() comparePoint() createContextualFragment() deleteContents() detach() expand() extractContents() getBoundingClientRect() getClientRects() insertNode() intersectsNode() isPointInRange() selectNode() selectNodeContents() setEnd() setEndAfter() setEndBefore() setStart() setStartAfter() setStartBefore() surroundContents() toString()
RemotePlayback<EventTarget: cancelWatchAvailability() onconnect! onconnecting! ondisconnect! prompt() state watchAvailability()
ResizeObserver: disconnect() observe() unobserve()
RestrictionTarget$: fromElement()
SVGAngle: SVG_ANGLETYPE_DEG=2 SVG_ANGLETYPE_GRAD=4 SVG_ANGLETYPE_RAD=3 SVG_ANGLETYPE_UNKNOWN=0 SVG_ANGLETYPE_UNSPECIFIED=1 convertToSpecifiedUnits() newValueSpecifiedUnits() unitType value valueAsString valueInSpecifiedUnits
SVGAnimateElement<SVGAnimationElement:
SVGAnimateMotionElement<SVGAnimationElement:
SVGAnimateTransformElement<SVGAnimationElement:
SVGAnimatedAngle: animVal baseVal
SVGAnimatedBoolean: animVal baseVal
SVGAnimatedEnumeration: animVal baseVal
SVGAnimatedInteger: animVal baseVal
SVGAnimatedLength: animVal baseVal
SVGAnimatedLengthList: animVal baseVal
SVGAnimatedNumber: animVal baseVal
SVGAnimatedNumberList: animVal baseVal
SVGAnimatedPreserveAspectRatio: animVal baseVal
SVGAnimatedRect: animVal baseVal
SVGAnimatedString: animVal baseVal
SVGAnimatedTransformList: animVal baseVal
SVGAnimationElement<SVGElement: beginElement() beginElementAt() endElement() endElementAt() getCurrentTime() getSimpleDuration() getStartTime() onbegin! onend! onrepeat! requiredExtensions systemLanguage targetElement
SVGCircleElement<SVGGeometryElement: cx cy r
SVGClipPathElement<SVGElement: clipPathUnits transform
SVGComponentTransferFunctionElement<SVGElement: SVG_FECOMPONENTTRANSFER_TYPE_DISCRETE=3 SVG_FECOMPONENTTRANSFER_TYPE_GAMMA=5 SVG_FECOMPONENTTRANSFER_TYPE_IDENTITY=1 SVG_FECOMPONENTTRANSFER_TYPE_LINEAR=4 SVG_FECOMPONENTTRANSFER_TYPE_TABLE=2 SVG_FECOMPONENTTRANSFER_TYPE_UNKNOWN=0 amplitude exponent intercept offset slope tableValues type
SVGDefsElement<SVGGraphicsElement:
SVGDescElement<SVGElement:
SVGElement<Element: attributeStyleMap{} autofocus=false blur() className{} dataset{} focus() focusGroup{} focusGroupStart=false nonce="" onabort! onanimationcancel! onanimationend! onanimationiteration! onanimationstart! onauxclick! onbeforeinput! onbeforematch! onbeforetoggle! onbeforexrselect! onblur! oncancel! oncanplay! oncanplaythrough! onchange! onclick! onclose! oncommand! oncontentvisibilityautostatechange! oncontextlost! oncontextmenu! oncontextrestored! oncopy! oncuechange! oncut! ondblclick! ondrag! ondragend! ondragenter! ondragleave! ondragover! ondragstart! ondrop! ondurationchange! onemptied! onended! onerror! onfocus! onformdata! ongotpointercapture! oninput! oninvalid! onkeydown! onkeypress! onkeyup! onload! onloadeddata! onloadedmetadata! onloadstart! onlostpointercapture! onmousedown! onmouseenter! onmouseleave! onmousemove! onmouseout! onmouseover! onmouseup! onmousewheel! onpaste! onpause! onplay! onplaying! onpointercancel! onpointerdown! onpointerenter! onpointerleave! onpointermove! onpointerout! onpointerover! onpointerrawupdate! onpointerup! onprogress! onratechange! onreset! onresize! onscroll! onscrollend! onscrollsnapchange! onscrollsnapchanging! onsecuritypolicyviolation! onseeked! onseeking! onselect! onselectionchange! onselectstart! onslotchange! onstalled! onsubmit! onsuspend! ontimeupdate! ontoggle! ontransitioncancel! ontransitionend! ontransitionrun! ontransitionstart! onvolumechange! onwaiting! onwebkitanimationend! onwebkitanimationiteration! onwebkitanimationstart! onwebkittransitionend! onwheel! ownerSVGElement=null style{} tabIndex=-1 viewportElement=null
SVGEllipseElement<SVGGeometryElement: cx cy rx ry
SVGFEBlendElement<SVGElement: SVG_FEBLEND_MODE_COLOR=15 SVG_FEBLEND_MODE_COLOR_BURN=8 SVG_FEBLEND_MODE_COLOR_DODGE=7 SVG_FEBLEND_MODE_DARKEN=4 SVG_FEBLEND_MODE_DIFFERENCE=11 SVG_FEBLEND_MODE_EXCLUSION=12 SVG_FEBLEND_MODE_HARD_LIGHT=9 SVG_FEBLEND_MODE_HUE=13 SVG_FEBLEND_MODE_LIGHTEN=5 SVG_FEBLEND_MODE_LUMINOSITY=16 SVG_FEBLEND_MODE_MULTIPLY=2 SVG_FEBLEND_MODE_NORMAL=1 SVG_FEBLEND_MODE_OVERLAY=6 SVG_FEBLEND_MODE_SATURATION=14 SVG_FEBLEND_MODE_SCREEN=3 SVG_FEBLEND_MODE_SOFT_LIGHT=10 SVG_FEBLEND_MODE_UNKNOWN=0 height in1 in2 mode result width x y
SVGFEColorMatrixElement<SVGElement: SVG_FECOLORMATRIX_TYPE_HUEROTATE=3 SVG_FECOLORMATRIX_TYPE_LUMINANCETOALPHA=4 SVG_FECOLORMATRIX_TYPE_MATRIX=1 SVG_FECOLORMATRIX_TYPE_SATURATE=2 SVG_FECOLORMATRIX_TYPE_UNKNOWN=0 height in1 result type values width x y
SVGFEComponentTransferElement<SVGElement: height in1 result width x y
SVGFECompositeElement<SVGElement: SVG_FECOMPOSITE_OPERATOR_ARITHMETIC=6 SVG_FECOMPOSITE_OPERATOR_ATOP=4 SVG_FECOMPOSITE_OPERATOR_IN=2 SVG_FECOMPOSITE_OPERATOR_OUT=3 SVG_FECOMPOSITE_OPERATOR_OVER=1 SVG_FECOMPOSITE_OPERATOR_UNKNOWN=0 SVG_FECOMPOSITE_OPERATOR_XOR=5 height in1 in2 k1 k2 k3 k4 operator result width x y
SVGFEConvolveMatrixElement<SVGElement: SVG_EDGEMODE_DUPLICATE=1 SVG_EDGEMODE_NONE=3 SVG_EDGEMODE_UNKNOWN=0 SVG_EDGEMODE_WRAP=2 bias divisor edgeMode height in1 kernelMatrix kernelUnitLengthX kernelUnitLengthY orderX orderY preserveAlpha result targetX targetY width x y
SVGFEDiffuseLightingElement<SVGElement: diffuseConstant height in1 kernelUnitLengthX kernelUnitLengthY result surfaceScale width x y
SVGFEDisplacementMapElement<SVGElement: SVG_CHANNEL_A=4 SVG_CHANNEL_B=3 SVG_CHANNEL_G=2 SVG_CHANNEL_R=1 SVG_CHANNEL_UNKNOWN=0 height in1 in2 result scale width x xChannelSelector y yChannelSelector
SVGFEDistantLightElement<SVGElement: azimuth elevation
SVGFEDropShadowElement<SVGElement: dx dy height in1 result setStdDeviation() stdDeviationX stdDeviationY width x y
SVGFEFloodElement<SVGElement: height result width x y
SVGFEFuncAElement<SVGComponentTransferFunctionElement:
SVGFEFuncBElement<SVGComponentTransferFunctionElement:
SVGFEFuncGElement<SVGComponentTransferFunctionElement:
SVGFEFuncRElement<SVGComponentTransferFunctionElement:
SVGFEGaussianBlurElement<SVGElement: height in1 result setStdDeviation() stdDeviationX stdDeviationY width x y
SVGFEImageElement<SVGElement: height href preserveAspectRatio result width x y
SVGFEMergeElement<SVGElement: height result width x y
SVGFEMergeNodeElement<SVGElement: in1
SVGFEMorphologyElement<SVGElement: SVG_MORPHOLOGY_OPERATOR_DILATE=2 SVG_MORPHOLOGY_OPERATOR_ERODE=1 SVG_MORPHOLOGY_OPERATOR_UNKNOWN=0 height in1 operator radiusX radiusY result width x y
SVGFEOffsetElement<SVGElement: dx dy height in1 result width x y
SVGFEPointLightElement<SVGElement: x y z
SVGFESpecularLightingElement<SVGElement: height in1 kernelUnitLengthX kernelUnitLengthY result specularConstant specularExponent surfaceScale width x y
SVGFESpotLightElement<SVGElement: limitingConeAngle pointsAtX pointsAtY pointsAtZ specularExponent x y z
SVGFETileElement<SVGElement: height in1 result width x y
SVGFETurbulenceElement<SVGElement: SVG_STITCHTYPE_NOSTITCH=2 SVG_STITCHTYPE_STITCH=1 SVG_STITCHTYPE_UNKNOWN=0 SVG_TURBULENCE_TYPE_FRACTALNOISE=1 SVG_TURBULENCE_TYPE_TURBULENCE=2 SVG_TURBULENCE_TYPE_UNKNOWN=0 baseFrequencyX baseFrequencyY height numOctaves result seed stitchTiles type width x y
SVGFilterElement<SVGElement: filterUnits height href primitiveUnits width x y
SVGForeignObjectElement<SVGGraphicsElement: height width x y
SVGGElement<SVGGraphicsElement:
SVGGeometryElement<SVGGraphicsElement: getPointAtLength() getTotalLength() isPointInFill() isPointInStroke() pathLength
SVGGradientElement<SVGElement: SVG_SPREADMETHOD_PAD=1 SVG_SPREADMETHOD_REFLECT=2 SVG_SPREADMETHOD_REPEAT=3 SVG_SPREADMETHOD_UNKNOWN=0 gradientTransform gradientUnits href spreadMethod
SVGGraphicsElement<SVGElement: farthestViewportElement=null getBBox() getCTM() getScreenCTM() nearestViewportElement=null requiredExtensions{} systemLanguage{} transform{}
SVGImageElement<SVGGraphicsElement: crossOrigin decode() decoding height href preserveAspectRatio width x y
SVGLength: SVG_LENGTHTYPE_CM=6 SVG_LENGTHTYPE_EMS=3 SVG_LENGTHTYPE_EXS=4 SVG_LENGTHTYPE_IN=8 SVG_LENGTHTYPE_MM=7 SVG_LENGTHTYPE_NUMBER=1 SVG_LENGTHTYPE_PC=10 SVG_LENGTHTYPE_PERCENTAGE=2 SVG_LENGTHTYPE_PT=9 SVG_LENGTHTYPE_PX=5 SVG_LENGTHTYPE_UNKNOWN=0 convertToSpecifiedUnits() newValueSpecifiedUnits() unitType value valueAsString valueInSpecifiedUnits
SVGLengthList: appendItem() clear() getItem() initialize() insertItemBefore() length numberOfItems removeItem() replaceItem()
SVGLineElement<SVGGeometryElement: x1 x2 y1 y2
SVGLinearGradientElement<SVGGradientElement: x1 x2 y1 y2
SVGMPathElement<SVGElement: href
SVGMarkerElement<SVGElement: SVG_MARKERUNITS_STROKEWIDTH=2 SVG_MARKERUNITS_UNKNOWN=0 SVG_MARKERUNITS_USERSPACEONUSE=1 SVG_MARKER_ORIENT_ANGLE=2 SVG_MARKER_ORIENT_AUTO=1 SVG_MARKER_ORIENT_UNKNOWN=0 markerHeight markerUnits markerWidth orientAngle orientType preserveAspectRatio refX refY setOrientToAngle() setOrientToAuto() viewBox
SVGMaskElement<SVGElement: height maskContentUnits maskUnits requiredExtensions systemLanguage width x y
SVGMatrix: a b c d e f flipX() flipY() inverse() multiply() rotate() rotateFromVector() scale() scaleNonUniform() skewX() skewY() translate()
SVGMetadataElement<SVGElement:
SVGNumber: value
SVGNumberList: appendItem() clear() getItem() initialize() insertItemBefore() length numberOfItems removeItem() replaceItem()
SVGPathElement<SVGGeometryElement:
SVGPatternElement<SVGElement: height href patternContentUnits patternTransform patternUnits preserveAspectRatio requiredExtensions systemLanguage viewBox width x y
SVGPoint: matrixTransform() x y
SVGPointList: appendItem() clear() getItem() initialize() insertItemBefore() length numberOfItems removeItem() replaceItem()
SVGPolygonElement<SVGGeometryElement: animatedPoints points
SVGPolylineElement<SVGGeometryElement: animatedPoints points
SVGPreserveAspectRatio: SVG_MEETORSLICE_MEET=1 SVG_MEETORSLICE_SLICE=2 SVG_MEETORSLICE_UNKNOWN=0 SVG_PRESERVEASPECTRATIO_NONE=1 SVG_PRESERVEASPECTRATIO_UNKNOWN=0 SVG_PRESERVEASPECTRATIO_XMAXYMAX=10 SVG_PRESERVEASPECTRATIO_XMAXYMID=7 SVG_PRESERVEASPECTRATIO_XMAXYMIN=4 SVG_PRESERVEASPECTRATIO_XMIDYMAX=9 SVG_PRESERVEASPECTRATIO_XMIDYMID=6 SVG_PRESERVEASPECTRATIO_XMIDYMIN=3 SVG_PRESERVEASPECTRATIO_XMINYMAX=8 SVG_PRESERVEASPECTRATIO_XMINYMID=5 SVG_PRESERVEASPECTRATIO_XMINYMIN=2 align meetOrSlice
SVGRadialGradientElement<SVGGradientElement: cx cy fr fx fy r
SVGRect: height width x y
SVGRectElement<SVGGeometryElement: height rx ry width x y
SVGSVGElement<SVGGraphicsElement: SVG_ZOOMANDPAN_DISABLE=1 SVG_ZOOMANDPAN_MAGNIFY=2 SVG_ZOOMANDPAN_UNKNOWN=0 animationsPaused() checkEnclosure() checkIntersection() createSVGAngle() createSVGLength() createSVGMatrix() createSVGNumber() createSVGPoint() createSVGRect() createSVGTransform() createSVGTransformFromMatrix() currentScale=1 currentTranslate{} deselectAll() forceRedraw() getCurrentTime() getElementById() getEnclosureList() getIntersectionList() height{} pauseAnimations() preserveAspectRatio{} setCurrentTime() suspendRedraw() unpauseAnimations() unsuspendRedraw() unsuspendRedrawAll() viewBox{} width{} x{} y{} zoomAndPan=2
SVGScriptElement<SVGElement: async href type
SVGSetElement<SVGAnimationElement:
SVGStopElement<SVGElement: offset
SVGStringList: appendItem() clear() getItem() initialize() insertItemBefore() length numberOfItems removeItem() replaceItem()
SVGStyleElement<SVGElement: disabled media sheet title type
SVGSwitchElement<SVGGraphicsElement:
SVGSymbolElement<SVGGraphicsElement: preserveAspectRatio viewBox
SVGTSpanElement<SVGTextPositioningElement:
SVGTextContentElement<SVGGraphicsElement: LENGTHADJUST_SPACING=1 LENGTHADJUST_SPACINGANDGLYPHS=2 LENGTHADJUST_UNKNOWN=0 getCharNumAtPosition() getComputedTextLength() getEndPositionOfChar() getExtentOfChar() getNumberOfChars() getRotationOfChar() getStartPositionOfChar() getSubStringLength() lengthAdjust selectSubString() textLength
SVGTextElement<SVGTextPositioningElement:
SVGTextPathElement<SVGTextContentElement: TEXTPATH_METHODTYPE_ALIGN=1 TEXTPATH_METHODTYPE_STRETCH=2 TEXTPATH_METHODTYPE_UNKNOWN=0 TEXTPATH_SIDETYPE_LEFT=1 TEXTPATH_SIDETYPE_RIGHT=2 TEXTPATH_SIDETYPE_UNKNOWN=0 TEXTPATH_SPACINGTYPE_AUTO=1 TEXTPATH_SPACINGTYPE_EXACT=2 TEXTPATH_SPACINGTYPE_UNKNOWN=0 href method spacing startOffset
SVGTextPositioningElement<SVGTextContentElement: dx dy rotate x y
SVGTitleElement<SVGElement:
SVGTransform: SVG_TRANSFORM_MATRIX=1 SVG_TRANSFORM_ROTATE=4 SVG_TRANSFORM_SCALE=3 SVG_TRANSFORM_SKEWX=5 SVG_TRANSFORM_SKEWY=6 SVG_TRANSFORM_TRANSLATE=2 SVG_TRANSFORM_UNKNOWN=0 angle matrix setMatrix() setRotate() setScale() setSkewX() setSkewY() setTranslate() type
SVGTransformList: appendItem() clear() consolidate() createSVGTransformFromMatrix() getItem() initialize() insertItemBefore() length numberOfItems removeItem() replaceItem()
SVGUnitTypes: SVG_UNIT_TYPE_OBJECTBOUNDINGBOX=2 SVG_UNIT_TYPE_UNKNOWN=0 SVG_UNIT_TYPE_USERSPACEONUSE=1
SVGUseElement<SVGGraphicsElement: height href width x y
SVGViewElement<SVGElement: SVG_ZOOMANDPAN_DISABLE=1 SVG_ZOOMANDPAN_MAGNIFY=2 SVG_ZOOMANDPAN_UNKNOWN=0 preserveAspectRatio viewBox zoomAndPan
Scheduler: postTask() yield()
Scheduling: isInputPending()
Screen<EventTarget: availHeight=720 availLeft=0 availTop=0 availWidth=1280 colorDepth=24 height=720 isExtended=false onchange! orientation{} pixelDepth=24 width=1280
ScreenDetailed<Screen: devicePixelRatio isInternal isPrimary label left top
ScreenDetails<EventTarget: currentScreen oncurrentscreenchange! onscreenschange! screens
Selection: addRange() anchorNode anchorOffset baseNode baseOffset collapse() collapseToEnd() collapseToStart() containsNode() deleteFromDocument() direction empty() extend() extentNode extentOffset focusNode focusOffset getComposedRanges() getRangeAt() isCollapsed modify() rangeCount removeAllRanges() removeRange() selectAllChildren() setBaseAndExtent() setPosition() toString() type
Serial<EventTarget: getPorts() onconnect! ondisconnect! requestPort()
ServiceWorkerContainer<EventTarget: controller=null getRegistration() getRegistrations() oncontrollerchange! onmessage! onmessageerror! ready register() startMessages()
ShadowRoot<DocumentFragment: activeElement adoptedStyleSheets clonable customElementRegistry delegatesFocus elementFromPoint() elementsFromPoint() fullscreenElement getAnimations() getHTML() getSelection() host innerHTML mode onslotchange! pictureInPictureElement pointerLockElement referenceTarget serializable setHTML() setHTMLUnsafe() slotAssignment styleSheets
SpeechRecognition$: available() install()
SpeechSynthesis<EventTarget: cancel() getVoices() onvoiceschanged! pause() paused=false pending=false resume() speak() speaking=false
Storage: clear() getItem() key() length=0 removeItem() setItem()
StorageBucketManager: delete() keys() open()
StorageEvent<Event: initStorageEvent() key=null newValue=null oldValue=null storageArea=null url=""
StorageManager: estimate() getDirectory() persist() persisted()
StylePropertyMap<StylePropertyMapReadOnly: append() clear() delete() set()
StylePropertyMapReadOnly: entries() forEach() get() getAll() has() keys() size values()
StyleSheet: disabled href media ownerNode parentStyleSheet title type
SubmitEvent<Event: submitter=null
Summarizer$: availability() create()
TaskSignal$: any()
Text<CharacterData: assignedSlot=null splitText() wholeText=""
TextEvent<UIEvent: data initTextEvent()
TextTrack<EventTarget: activeCues addCue() cues id kind label language mode oncuechange! removeCue()
TextTrackCue<EventTarget: endTime id onenter! onexit! pauseOnExit startTime track
TextTrackCueList: getCueById() length
TextTrackList<EventTarget: getTrackById() length onaddtrack! onchange! onremovetrack!
TimeRanges: end() length start()
Touch: clientX clientY force identifier pageX pageY radiusX radiusY rotationAngle screenX screenY target
TouchEvent<UIEvent: altKey=false changedTouches{} ctrlKey=false metaKey=false shiftKey=false targetTouches{} touches{}
TrackEvent<Event: track=null
TransitionEvent<Event: animation=null elapsedTime=0 propertyName="" pseudoElement="" pseudoTarget=null
Translator$: availability() create()
TreeWalker: currentNode filter firstChild() lastChild() nextNode() nextSibling() parentNode() previousNode() previousSibling() root whatToShow
TrustedTypePolicyFactory: createPolicy() defaultPolicy=null emptyHTML{} emptyScript{} getAttributeType() getPropertyType() getTypeMapping() isHTML() isScript() isScriptURL()
UIEvent<Event: detail=0 initUIEvent() pseudoTarget=null sourceCapabilities=null view=null which=0
USB<EventTarget: getDevices() onconnect! ondisconnect! requestDevice()
UserActivation: hasBeenActive=true isActive=true
VTTCue<TextTrackCue: align getCueAsHTML() line position size snapToLines text vertical
ValidityState: badInput customError patternMismatch rangeOverflow rangeUnderflow stepMismatch tooLong tooShort typeMismatch valid valueMissing
VideoDecoder$: isConfigSupported()
VideoEncoder$: isConfigSupported()
Viewport: segments=[{"x":0,"y":0,"width":1280,"height":720,"top":0,"right":1280,"bottom":720,"left":0}]
VirtualKeyboard<EventTarget: boundingRect{} hide() ongeometrychange! overlaysContent=false show()
VisualViewport<EventTarget: height=720 offsetLeft=0 offsetTop=0 onresize! onscroll! onscrollend! pageLeft=0 pageTop=0 scale=1 width=1280
WakeLock: request()
WebGL2RenderingContext$: FLOAT_MAT2x3=35685 FLOAT_MAT2x4=35686 FLOAT_MAT3x2=35687 FLOAT_MAT3x4=35688 FLOAT_MAT4x2=35689 FLOAT_MAT4x3=35690
WebGLContextEvent<Event: statusMessage=""
WebSocket<EventTarget: CLOSED=3 CLOSING=2 CONNECTING=0 OPEN=1 binaryType bufferedAmount close() extensions onclose! onerror! onmessage! onopen! protocol readyState send() url
WheelEvent<MouseEvent: DOM_DELTA_LINE=1 DOM_DELTA_PAGE=2 DOM_DELTA_PIXEL=0 deltaMode=0 deltaX=0 deltaY=0 deltaZ=0 momentum=false wheelDelta=0 wheelDeltaX=0 wheelDeltaY=0
WindowControlsOverlay<EventTarget: getTitlebarAreaRect() ongeometrychange! visible=false
XMLDocument<Document:
XMLHttpRequest<XMLHttpRequestEventTarget: DONE=4 HEADERS_RECEIVED=2 LOADING=3 OPENED=1 UNSENT=0 abort() getAllResponseHeaders() getResponseHeader() onreadystatechange! open() overrideMimeType() readyState response responseText responseType responseURL responseXML send() setAttributionReporting() setPrivateToken() setRequestHeader() status statusText timeout upload withCredentials
XMLHttpRequestEventTarget<EventTarget: onabort! onerror! onload! onloadend! onloadstart! onprogress! ontimeout!
XMLHttpRequestUpload<XMLHttpRequestEventTarget:
XMLSerializer: serializeToString()
XRSystem<EventTarget: isSessionSupported() ondevicechange! requestSession()
XRWebGLLayer$: getNativeFramebufferScaleFactor()
chrome: app{} csi() loadTimes()
window: AbsoluteOrientationSensor() AbstractRange() Accelerometer() AnalyserNode() Animation() AnimationEffect() AnimationEvent() AnimationPlaybackEvent() AnimationTimeline() AnimationTrigger() Attr() Audio() AudioBuffer() AudioBufferSourceNode() AudioContext() AudioData() AudioDecoder() AudioDestinationNode() AudioEncoder() AudioListener() AudioNode() AudioParam() AudioParamMap() AudioPlaybackStats() AudioProcessingEvent() AudioScheduledSourceNode() AudioSinkInfo() AudioWorklet() AudioWorkletNode() AuthenticatorAssertionResponse() AuthenticatorAttestationResponse() AuthenticatorResponse() BackgroundFetchManager() BackgroundFetchRecord() BackgroundFetchRegistration() BarProp() BarcodeDetector() BaseAudioContext() BatteryManager() BeforeInstallPromptEvent() BeforeUnloadEvent() BiquadFilterNode() BlobEvent() Bluetooth() BluetoothCharacteristicProperties() BluetoothDevice() BluetoothRemoteGATTCharacteristic() BluetoothRemoteGATTDescriptor() BluetoothRemoteGATTServer() BluetoothRemoteGATTService() BluetoothUUID() BrowserCaptureMediaStreamTrack() CDATASection() CSPViolationReportBody() CSS{CSS} CSSAnimation() CSSConditionRule() CSSContainerRule() CSSCounterStyleRule() CSSFontFaceRule() CSSFontFeatureValuesRule() CSSFontPaletteValuesRule() CSSFunctionDeclarations() CSSFunctionDescriptors() CSSFunctionRule() CSSGroupingRule() CSSImageValue() CSSImportRule() CSSKeyframeRule() CSSKeyframesRule() CSSKeywordValue() CSSLayerBlockRule() CSSLayerStatementRule() CSSMarginRule() CSSMathClamp() CSSMathInvert() CSSMathMax() CSSMathMin() CSSMathNegate() CSSMathProduct() CSSMathSum() CSSMathValue() CSSMatrixComponent() CSSMediaRule() CSSNamespaceRule() CSSNestedDeclarations() CSSNumericArray() CSSNumericValue() CSSPageRule() CSSPerspective() CSSPositionTryDescriptors() CSSPositionTryRule() CSSPositionValue() CSSPropertyRule() CSSPseudoElement() CSSRotate() CSSRule() CSSRuleList() CSSScale() CSSScopeRule() CSSSkew() CSSSkewX() CSSSkewY() CSSStartingStyleRule() CSSStyleDeclaration() CSSStyleRule() CSSStyleSheet() CSSStyleValue() CSSSupportsRule() CSSTransformComponent() CSSTransformValue() CSSTransition() CSSTranslate() CSSUnitValue() CSSUnparsedValue() CSSVariableReferenceValue() CSSViewTransitionRule() Cache() CacheStorage() CanvasCaptureMediaStreamTrack() CanvasGradient() CanvasPattern() CanvasRenderingContext2D() CaptureController() CaretPosition() ChannelMergerNode() ChannelSplitterNode() ChapterInformation() CharacterBoundsUpdateEvent() CharacterData() Clipboard() ClipboardChangeEvent() ClipboardEvent() ClipboardItem() CloseEvent() CloseWatcher() CommandEvent() Comment() CompositionEvent() ConstantSourceNode() ContactsManager() ContentVisibilityAutoStateChangeEvent() ConvolverNode() CookieChangeEvent() CookieStore() CookieStoreManager() CrashReportContext() CreateMonitor() Credential() CredentialsContainer() CropTarget() CustomElementRegistry() CustomStateSet() DOMError() DOMImplementation() DOMMatrix() DOMMatrixReadOnly() DOMParser() DOMPoint() DOMPointReadOnly() DOMQuad() DOMRect() DOMRectList() DOMRectReadOnly() DOMStringList() DOMStringMap() DOMTokenList() DataTransfer() DataTransferItem() DataTransferItemList() DelayNode() DelegatedInkTrailPresenter() DeviceMotionEvent() DeviceMotionEventAcceleration() DeviceMotionEventRotationRate() DeviceOrientationEvent() DevicePosture() DigitalCredential() Document() DocumentFragment() DocumentPictureInPicture() DocumentPictureInPictureEvent() DocumentTimeline() DocumentType() DragEvent() DynamicsCompressorNode() EditContext() Element() ElementInternals() EncodedAudioChunk() EncodedVideoChunk() ErrorEvent() EventCounts() EventSource() External() EyeDropper() FeaturePolicy() FederatedCredential() Fence() FencedFrameConfig() FetchLaterResult() FileList() FileReader() FileSystemDirectoryHandle() FileSystemFileHandle() FileSystemHandle() FileSystemObserver() FileSystemWritableFileStream() FocusEvent() FontData() FontFace() FontFaceSet() FontFaceSetLoadEvent() FormDataEvent() FragmentDirective() GPU() GPUAdapter() GPUAdapterInfo() GPUBindGroup() GPUBindGroupLayout() GPUBuffer() GPUBufferUsage{GPUBufferUsage} GPUCanvasContext() GPUColorWrite{GPUColorWrite} GPUCommandBuffer() GPUCommandEncoder() GPUCompilationInfo() GPUCompilationMessage() GPUComputePassEncoder() GPUComputePipeline() GPUDevice() GPUDeviceLostInfo() GPUError() GPUExternalTexture() GPUInternalError() GPUMapMode{GPUMapMode} GPUOutOfMemoryError() GPUPipelineError() GPUPipelineLayout() GPUQuerySet() GPUQueue() GPURenderBundle() GPURenderBundleEncoder() GPURenderPassEncoder() GPURenderPipeline() GPUSampler() GPUShaderModule() GPUShaderStage{GPUShaderStage} GPUSupportedFeatures() GPUSupportedLimits() GPUTexture() GPUTextureUsage{GPUTextureUsage} GPUTextureView() GPUUncapturedErrorEvent() GPUValidationError() GainNode() Gamepad() GamepadButton() GamepadEvent() GamepadHapticActuator() Geolocation() GeolocationCoordinates() GeolocationPosition() GeolocationPositionError() GravitySensor() Gyroscope() HID() HIDConnectionEvent() HIDDevice() HIDInputReportEvent() HTMLAllCollection() HTMLAnchorElement() HTMLAreaElement() HTMLAudioElement() HTMLBRElement() HTMLBaseElement() HTMLBodyElement() HTMLButtonElement() HTMLCameraElement() HTMLCanvasElement() HTMLCollection() HTMLDListElement() HTMLDataElement() HTMLDataListElement() HTMLDetailsElement() HTMLDialogElement() HTMLDirectoryElement() HTMLDivElement() HTMLDocument() HTMLElement() HTMLEmbedElement() HTMLFencedFrameElement() HTMLFieldSetElement() HTMLFontElement() HTMLFormControlsCollection() HTMLFormElement() HTMLFrameElement() HTMLFrameSetElement() HTMLGeolocationElement() HTMLHRElement() HTMLHeadElement() HTMLHeadingElement() HTMLHtmlElement() HTMLIFrameElement() HTMLImageElement() HTMLInputElement() HTMLLIElement() HTMLLabelElement() HTMLLegendElement() HTMLLinkElement() HTMLMapElement() HTMLMarqueeElement() HTMLMediaElement() HTMLMenuElement() HTMLMetaElement() HTMLMeterElement() HTMLMicrophoneElement() HTMLModElement() HTMLOListElement() HTMLObjectElement() HTMLOptGroupElement() HTMLOptionElement() HTMLOptionsCollection() HTMLOutputElement() HTMLParagraphElement() HTMLParamElement() HTMLPictureElement() HTMLPreElement() HTMLProgressElement() HTMLQuoteElement() HTMLScriptElement() HTMLSelectElement() HTMLSelectedContentElement() HTMLSlotElement() HTMLSourceElement() HTMLSpanElement() HTMLStyleElement() HTMLTableCaptionElement() HTMLTableCellElement() HTMLTableColElement() HTMLTableElement() HTMLTableRowElement() HTMLTableSectionElement() HTMLTemplateElement() HTMLTextAreaElement() HTMLTimeElement() HTMLTitleElement() HTMLTrackElement() HTMLUListElement() HTMLUnknownElement() HTMLUserMediaElement() HTMLVideoElement() HashChangeEvent() Highlight() HighlightRegistry() History() IDBCursor() IDBCursorWithValue() IDBDatabase() IDBFactory() IDBIndex() IDBKeyRange() IDBObjectStore() IDBOpenDBRequest() IDBRecord() IDBRequest() IDBTransaction() IDBVersionChangeEvent() IIRFilterNode() IdentityCredential() IdentityCredentialError() IdentityProvider() IdleDeadline() IdleDetector() Image() ImageBitmap() ImageBitmapRenderingContext() ImageCapture() ImageData() ImageDecoder() ImageTrack() ImageTrackList() Ink() InputDeviceCapabilities() InputDeviceInfo() InputEvent() IntegrityViolationReportBody() InteractionContentfulPaint() InterestEvent() IntersectionObserver() IntersectionObserverEntry() Keyboard() KeyboardEvent() KeyboardLayoutMap() KeyframeEffect() LanguageDetector() LanguageModel() LargestContentfulPaint() LaunchParams() LaunchQueue() LayoutShift() LayoutShiftAttribution() LinearAccelerationSensor() Location() Lock() LockManager() MIDIAccess() MIDIConnectionEvent() MIDIInput() MIDIInputMap() MIDIMessageEvent() MIDIOutput() MIDIOutputMap() MIDIPort() MathMLElement() MediaCapabilities() MediaDeviceInfo() MediaDevices() MediaElementAudioSourceNode() MediaEncryptedEvent() MediaError() MediaKeyMessageEvent() MediaKeySession() MediaKeyStatusMap() MediaKeySystemAccess() MediaKeys() MediaList() MediaMetadata() MediaQueryList() MediaQueryListEvent() MediaRecorder() MediaSession() MediaSource() MediaSourceHandle() MediaStream() MediaStreamAudioDestinationNode() MediaStreamAudioSourceNode() MediaStreamEvent() MediaStreamTrack() MediaStreamTrackAudioStats() MediaStreamTrackEvent() MediaStreamTrackGenerator() MediaStreamTrackProcessor() MediaStreamTrackVideoStats() MimeType() MimeTypeArray() MouseEvent() MutationObserver() MutationRecord() NDEFMessage() NDEFReader() NDEFReadingEvent() NDEFRecord() NamedNodeMap() NavigateEvent() Navigation() NavigationActivation() NavigationCurrentEntryChangeEvent() NavigationDestination() NavigationHistoryEntry() NavigationPrecommitController() NavigationPreloadManager() NavigationTransition() Navigator() NavigatorLogin() NavigatorManagedData() NavigatorUAData() NetworkInformation() Node() NodeFilter() NodeIterator() NodeList() NodeRange() NotRestoredReasonDetails() NotRestoredReasons() Notification() OTPCredential() Observable() OfflineAudioCompletionEvent() OfflineAudioContext() OffscreenCanvas() OffscreenCanvasRenderingContext2D() OpaqueRange() Option() OrientationSensor() Origin() OscillatorNode() OverconstrainedError() PageRevealEvent() PageSwapEvent() PageTransitionEvent() PannerNode() PasswordCredential() Path2D() PaymentAddress() PaymentManager() PaymentMethodChangeEvent() PaymentRequest() PaymentRequestUpdateEvent() PaymentResponse() PerformanceElementTiming() PerformanceEventTiming() PerformanceLongAnimationFrameTiming() PerformanceLongTaskTiming() PerformanceNavigation() PerformanceNavigationTiming() PerformancePaintTiming() PerformanceScriptTiming() PerformanceServerTiming() PerformanceSoftNavigation() PerformanceTiming() PerformanceTimingConfidence() PeriodicSyncManager() PeriodicWave() PermissionStatus() Permissions() PermissionsPolicy() PictureInPictureEvent() PictureInPictureWindow() Plugin() PluginArray() PointerEvent() PopStateEvent() Presentation() PresentationAvailability() PresentationConnection() PresentationConnectionAvailableEvent() PresentationConnectionCloseEvent() PresentationConnectionList() PresentationReceiver() PresentationRequest() PressureObserver() PressureRecord() ProcessingInstruction() Profiler() ProgressEvent() PromiseRejectionEvent() ProtectedAudience() PublicKeyCredential() PushManager() PushSubscription() PushSubscriptionOptions() QuotaExceededError() RTCCertificate() RTCDTMFSender() RTCDTMFToneChangeEvent() RTCDataChannel() RTCDataChannelEvent() RTCDtlsTransport() RTCEncodedAudioFrame() RTCEncodedVideoFrame() RTCError() RTCErrorEvent() RTCIceCandidate() RTCIceTransport() RTCPeerConnection() RTCPeerConnectionIceErrorEvent() RTCPeerConnectionIceEvent() RTCRtpReceiver() RTCRtpScriptTransform() RTCRtpSender() RTCRtpTransceiver() RTCSctpTransport() RTCSessionDescription() RTCStatsReport() RTCTrackEvent() RadioNodeList() Range() RelativeOrientationSensor() RemotePlayback() ReportBody() ReportingObserver() ResizeObserver() ResizeObserverEntry() ResizeObserverSize() RestrictionTarget() SVGAElement() SVGAngle() SVGAnimateElement() SVGAnimateMotionElement() SVGAnimateTransformElement() SVGAnimatedAngle() SVGAnimatedBoolean() SVGAnimatedEnumeration() SVGAnimatedInteger() SVGAnimatedLength() SVGAnimatedLengthList() SVGAnimatedNumber() SVGAnimatedNumberList() SVGAnimatedPreserveAspectRatio() SVGAnimatedRect() SVGAnimatedString() SVGAnimatedTransformList() SVGAnimationElement() SVGCircleElement() SVGClipPathElement() SVGComponentTransferFunctionElement() SVGDefsElement() SVGDescElement() SVGElement() SVGEllipseElement() SVGFEBlendElement() SVGFEColorMatrixElement() SVGFEComponentTransferElement() SVGFECompositeElement() SVGFEConvolveMatrixElement() SVGFEDiffuseLightingElement() SVGFEDisplacementMapElement() SVGFEDistantLightElement() SVGFEDropShadowElement() SVGFEFloodElement() SVGFEFuncAElement() SVGFEFuncBElement() SVGFEFuncGElement() SVGFEFuncRElement() SVGFEGaussianBlurElement() SVGFEImageElement() SVGFEMergeElement() SVGFEMergeNodeElement() SVGFEMorphologyElement() SVGFEOffsetElement() SVGFEPointLightElement() SVGFESpecularLightingElement() SVGFESpotLightElement() SVGFETileElement() SVGFETurbulenceElement() SVGFilterElement() SVGForeignObjectElement() SVGGElement() SVGGeometryElement() SVGGradientElement() SVGGraphicsElement() SVGImageElement() SVGLength() SVGLengthList() SVGLineElement() SVGLinearGradientElement() SVGMPathElement() SVGMarkerElement() SVGMaskElement() SVGMatrix() SVGMetadataElement() SVGNumber() SVGNumberList() SVGPathElement() SVGPatternElement() SVGPoint() SVGPointList() SVGPolygonElement() SVGPolylineElement() SVGPreserveAspectRatio() SVGRadialGradientElement() SVGRect() SVGRectElement() SVGSVGElement() SVGScriptElement() SVGSetElement() SVGStopElement() SVGStringList() SVGStyleElement() SVGSwitchElement() SVGSymbolElement() SVGTSpanElement() SVGTextContentElement() SVGTextElement() SVGTextPathElement() SVGTextPositioningElement() SVGTitleElement() SVGTransform() SVGTransformList() SVGUnitTypes() SVGUseElement() SVGViewElement() Sanitizer() Scheduler() Scheduling() Screen() ScreenDetailed() ScreenDetails() ScreenOrientation() ScriptProcessorNode() ScrollTimeline() SecurityPolicyViolationEvent() Selection() Sensor() SensorErrorEvent() Serial() SerialPort() ServiceWorker() ServiceWorkerContainer() ServiceWorkerRegistration() ShadowRoot() SharedWorker() SnapEvent() SourceBuffer() SourceBufferList() SpeechGrammar() SpeechGrammarList() SpeechRecognition() SpeechRecognitionErrorEvent() SpeechRecognitionEvent() SpeechRecognitionPhrase() SpeechSynthesis() SpeechSynthesisErrorEvent() SpeechSynthesisEvent() SpeechSynthesisUtterance() SpeechSynthesisVoice() StaticRange() StereoPannerNode() Storage() StorageBucket() StorageBucketManager() StorageEvent() StorageManager() StylePropertyMap() StylePropertyMapReadOnly() StyleSheet() StyleSheetList() SubmitEvent() Subscriber() Summarizer() SyncManager() TaskAttributionTiming() TaskController() TaskPriorityChangeEvent() TaskSignal() Text() TextEvent() TextFormat() TextFormatUpdateEvent() TextMetrics() TextTrack() TextTrackCue() TextTrackCueList() TextTrackList() TextUpdateEvent() TimeRanges() TimelineTrigger() TimelineTriggerRange() TimelineTriggerRangeList() ToggleEvent() Touch() TouchEvent() TouchList() TrackEvent() TransitionEvent() Translator() TreeWalker() TrustedHTML() TrustedScript() TrustedScriptURL() TrustedTypePolicy() TrustedTypePolicyFactory() UIEvent() URLPattern() USB() USBAlternateInterface() USBConfiguration() USBConnectionEvent() USBDevice() USBEndpoint() USBInTransferResult() USBInterface() USBIsochronousInTransferPacket() USBIsochronousInTransferResult() USBIsochronousOutTransferPacket() USBIsochronousOutTransferResult() USBOutTransferResult() UserActivation() VTTCue() ValidityState() VideoColorSpace() VideoDecoder() VideoEncoder() VideoFrame() VideoPlaybackQuality() ViewTimeline() ViewTransition() ViewTransitionTypeSet() Viewport() VirtualKeyboard() VirtualKeyboardGeometryChangeEvent() VisibilityStateEntry() VisualViewport() WGSLLanguageFeatures() WakeLock() WakeLockSentinel() WaveShaperNode() WebGL2RenderingContext() WebGLActiveInfo() WebGLBuffer() WebGLContextEvent() WebGLFramebuffer() WebGLObject() WebGLProgram() WebGLQuery() WebGLRenderbuffer() WebGLRenderingContext() WebGLSampler() WebGLShader() WebGLShaderPrecisionFormat() WebGLSync() WebGLTexture() WebGLTransformFeedback() WebGLUniformLocation() WebGLVertexArrayObject() WebKitCSSMatrix() WebKitMutationObserver() WebSocket() WebSocketError() WebSocketStream() WebTransport() WebTransportBidirectionalStream() WebTransportDatagramDuplexStream() WebTransportError() WheelEvent() Window() WindowControlsOverlay() WindowControlsOverlayGeometryChangeEvent() Worker() Worklet() XMLDocument() XMLHttpRequest() XMLHttpRequestEventTarget() XMLHttpRequestUpload() XMLSerializer() XPathEvaluator() XPathExpression() XPathResult() XRAnchor() XRAnchorSet() XRBoundedReferenceSpace() XRCPUDepthInformation() XRCamera() XRCompositionLayer() XRCubeLayer() XRCylinderLayer() XRDOMOverlayState() XRDepthInformation() XREquirectLayer() XRFrame() XRHand() XRHitTestResult() XRHitTestSource() XRInputSource() XRInputSourceArray() XRInputSourceEvent() XRInputSourcesChangeEvent() XRJointPose() XRJointSpace() XRLayer() XRLayerEvent() XRLightEstimate() XRLightProbe() XRPlane() XRPlaneSet() XRPose() XRProjectionLayer() XRQuadLayer() XRRay() XRReferenceSpace() XRReferenceSpaceEvent() XRRenderState() XRRigidTransform() XRSession() XRSessionEvent() XRSpace() XRSubImage() XRSystem() XRTransientInputHitTestResult() XRTransientInputHitTestSource() XRView() XRViewerPose() XRViewport() XRVisibilityMaskChangeEvent() XRWebGLBinding() XRWebGLDepthInformation() XRWebGLLayer() XRWebGLSubImage() XSLTProcessor() alert() blur() caches{CacheStorage} cancelAnimationFrame() cancelIdleCallback() captureEvents() chrome{chrome} clientInformation{Navigator} close() closed=false confirm() cookieStore{CookieStore} crashReport{CrashReportContext} createImageBitmap() credentialless=false crossOriginIsolated=false customElements{CustomElementRegistry} devicePixelRatio=1 document{} documentPictureInPicture{DocumentPictureInPicture} event= external{External} fence=null fetchLater() find() focus() frameElement=null frames{} getComputedStyle() getScreenDetails() getSelection() history{History} indexedDB{IDBFactory} innerHeight=720 innerWidth=1280 isSecureContext=true launchQueue{LaunchQueue} length=0 localStorage{Storage} location{Location} locationbar{BarProp} matchMedia() menubar{BarProp} moveBy() moveTo() name="" navigation{Navigation} navigator{Navigator} offscreenBuffering=true onabort! onafterprint! onanimationcancel! onanimationend! onanimationiteration! onanimationstart! onappinstalled! onauxclick! onbeforeinput! onbeforeinstallprompt! onbeforematch! onbeforeprint! onbeforetoggle! onbeforeunload! onbeforexrselect! onblur! oncancel! oncanplay! oncanplaythrough! onchange! onclick! onclose! oncommand! oncontentvisibilityautostatechange! oncontextlost! oncontextmenu! oncontextrestored! oncuechange! ondblclick! ondevicemotion! ondeviceorientation! ondeviceorientationabsolute! ondrag! ondragend! ondragenter! ondragleave! ondragover! ondragstart! ondrop! ondurationchange! onemptied! onended! onerror! onfocus! onformdata! ongamepadconnected! ongamepaddisconnected! ongotpointercapture! onhashchange! oninput! oninvalid! onkeydown! onkeypress! onkeyup! onlanguagechange! onload! onloadeddata! onloadedmetadata! onloadstart! onlostpointercapture! onmessage! onmessageerror! onmousedown! onmouseenter! onmouseleave! onmousemove! onmouseout! onmouseover! onmouseup! onmousewheel! onoffline! ononline! onpagehide! onpagereveal! onpageshow! onpageswap! onpause! onplay! onplaying! onpointercancel! onpointerdown! onpointerenter! onpointerleave! onpointermove! onpointerout! onpointerover! onpointerrawupdate! onpointerup! onpopstate! onprogress! onratechange! onrejectionhandled! onreset! onresize! onscroll! onscrollend! onscrollsnapchange! onscrollsnapchanging! onsearch! onsecuritypolicyviolation! onseeked! onseeking! onselect! onselectionchange! onselectstart! onslotchange! onstalled! onstorage! onsubmit! onsuspend! ontimeupdate! ontoggle! ontransitioncancel! ontransitionend! ontransitionrun! ontransitionstart! onunhandledrejection! onunload! onvolumechange! onwaiting! onwebkitanimationend! onwebkitanimationiteration! onwebkitanimationstart! onwebkittransitionend! onwheel! open() opener=null origin originAgentCluster=true outerHeight=807 outerWidth=1280 pageXOffset=0 pageYOffset=0 parent{} personalbar{BarProp} postMessage() print() prompt() queryLocalFonts() releaseEvents() reportError() requestAnimationFrame() requestIdleCallback() requestResize() resizeBy() resizeTo() scheduler{Scheduler} screen{Screen} screenLeft=10 screenTop=10 screenX=10 screenY=10 scroll() scrollBy() scrollTo() scrollX=0 scrollY=0 scrollbars{BarProp} self{} sessionStorage{Storage} showDirectoryPicker() showOpenFilePicker() showSaveFilePicker() speechSynthesis{SpeechSynthesis} status="" statusbar{BarProp} stop() styleMedia{StyleMedia} toolbar{BarProp} top{} trustedTypes{TrustedTypePolicyFactory} viewport{Viewport} visualViewport{VisualViewport} webkitCancelAnimationFrame() webkitMediaStream() webkitRTCPeerConnection() webkitRequestAnimationFrame() webkitRequestFileSystem() webkitResolveLocalFileSystemURL() webkitSpeechGrammar() webkitSpeechGrammarList() webkitSpeechRecognition() webkitSpeechRecognitionError() webkitSpeechRecognitionEvent() webkitURL() window{}`;
